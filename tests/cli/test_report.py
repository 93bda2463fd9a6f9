"""The report, in headless Chromium. An added script clicks through the page, and notes what it sees."""

import html
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest, shader

HOSTILE = '</script><img src=x onerror="document.title=1"><!-- &amp; %DATA%'

HELPERS = """
const rows = (list) => [...document.querySelectorAll(`#${list} .row`)];
const chosen = (list) => document.querySelector(`#${list} .chosen`).textContent;
const open = (view) => document.querySelector(`[data-view=${view}]`).click();
function scrollToEnd(list) {
  const box = document.getElementById(list);
  box.scrollTop = box.scrollHeight;
  box.dispatchEvent(new Event("scroll"));
}
"""

PROBE = """
document.getElementById("source").scrollTop = 0;
document.getElementById("source").dispatchEvent(new Event("scroll"));
const seen = { title: document.title, images: document.images.length, top: rows("source")[1].textContent };
scrollToEnd("source");
rows("source").find((row) => row.textContent.includes("log2")).click();
seen.fromSource = [...document.querySelectorAll("#assembly .chosen, #assembly .related")].map((row) => row.textContent);
scrollToEnd("assembly");
seen.last = rows("assembly").at(-1).textContent;
rows("assembly").find((row) => row.textContent.includes("v_ceil")).click();
seen.fromAssembly = chosen("source");
seen.elements = document.querySelectorAll("*").length;
open("findings");
document.querySelector("#findings .link").click();
seen.fromFinding = chosen("source");
open("flow");
seen.blocks = document.querySelectorAll("#flow rect").length;
open("targets");
seen.targets = document.querySelector("#targets tr").textContent;
"""

OPENING = """
const seen = { line: chosen("source"), instruction: chosen("assembly") };
seen.status = document.getElementById("status").textContent;
seen.files = [...document.getElementById("file").options].map((option) => option.text.split(" ")[0]);
seen.path = document.getElementById("path").textContent;
"""

PROGRAMS = """
const seen = { title: document.title, rows: [], lines: [] };
for (const program of document.querySelectorAll("#programs .link")) {
  seen.rows.push(program.textContent);
  program.click();
  seen.lines.push(chosen("source"));
  open("findings");
  seen.findings = document.getElementById("findings").textContent;
}
seen.images = document.images.length;
"""

FAULTS = """
const faults = (list) => rows(list).filter((row) => row.querySelector(".fault")).map((row) => row.textContent);
const seen = { source: faults("source"), assembly: faults("assembly") };
"""


def long_shader(lines):
    steps = "".join(f"    if (x > {n}.5) {{ x = step{n % 2}(x); data[id + {n}] = x; }}\n" for n in range(lines))
    return f"""#version 450
// {HOSTILE}
#define TWICE(e) e; e
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ float data[]; }};
float step0(float x) {{ TWICE(TWICE(TWICE(x = sqrt(x) + x))); return x; }}
float step1(float x) {{ TWICE(TWICE(TWICE(x = exp2(x) * x))); return x; }}
void main() {{
    uint id = gl_GlobalInvocationID.x;
    float x = data[id];
{steps}    x = ceil(x);
    data[id] = log2(x);
}}
"""


class Report(CommandTest):
    def browse(self, page, probe=PROBE):
        script = f"<script>{HELPERS}{probe}document.documentElement.textContent = JSON.stringify(seen);</script>"
        self.write("probed.html", page.replace("</body>", script + "</body>"))
        quiet = "gpu quic background-networking component-update sync".split()
        command = [os.environ.get("CHROMIUM", "chromium"), "--headless", "--no-first-run", "--user-data-dir=profile"]
        command += [f"--disable-{feature}" for feature in quiet] + ["--no-sandbox"] * (os.geteuid() == 0)
        command += ["--window-size=1400,900", "--dump-dom", Path("probed.html").resolve().as_uri()]
        text = subprocess.run(command, capture_output=True, text=True, check=True, timeout=200).stdout
        found = re.search(r'<html lang="en">(\{.*\})</html>', text)
        self.assertTrue(found, "the page's script failed")
        return json.loads(html.unescape(found[1]))

    def test_a_page_of_30000_instructions_is_linked_both_ways_and_stays_small(self):
        name = "<b>&amp;.comp"
        self.write(name, long_shader(1000))
        self.call("report", name, "-o", "page.html")
        page = self.read("page.html").decode()
        data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
        self.assertGreater(len(data["instructions"]), 30000)
        self.assertNotRegex(page.replace(json.dumps(HOSTILE)[1:-1].replace("<", "\\u003c"), ""), r"\b(src|href)=|url\(")

        seen = self.browse(page)
        self.assertTrue(seen["title"].startswith(name))
        self.assertTrue(seen["top"].endswith(HOSTILE))
        self.assertEqual(seen["images"], 0)
        self.assertIn("v_log_f32", " ".join(seen["fromSource"]))
        self.assertNotIn("v_ceil_f32", " ".join(seen["fromSource"]))
        self.assertIn("s_endpgm", seen["last"])
        self.assertIn("x = ceil(x);", seen["fromAssembly"])
        self.assertTrue(seen["fromFinding"].endswith(data["files"][0]["lines"][data["vgprs"]["line"] - 1]))
        self.assertLess(seen["elements"], 1000)
        self.assertEqual(seen["blocks"], len(data["blocks"]))
        for target in re.findall(r"^gfx\w+", self.output("targets"), re.M):
            self.assertIn(target, seen["targets"])

    def test_a_shader_of_many_files_opens_on_its_hottest_line_and_names_the_file(self):
        licence = "// Permission is hereby granted\n" * 90
        self.write("vendor/light/common.h", licence + "float first(float x) { return x + 1; }\n")
        self.write("vendor/noise/common.h", licence + "float churn(float x) {\n for (int i = 0; i < 900; i++)\n"
                   "  x = sin(x) * exp2(x) + tan(x) / atan(x);\n return x;\n}\n")
        self.write("a.comp", '#version 450\n#extension GL_GOOGLE_include_directive : require\n'
                   '#include "vendor/light/common.h"\n#include "vendor/noise/common.h"\n'
                   "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer B { float data[]; };\n"
                   "void main() { data[gl_LocalInvocationIndex] = churn(first(data[gl_LocalInvocationIndex])); }\n")
        seen = self.browse(self.output("report", "a.comp", "-o", "-"), OPENING)
        self.assertIn("x = sin(x)", seen["line"])
        self.assertIn("noise/common.h:93", seen["instruction"])
        self.assertIn("in churn from a.comp:7", seen["status"])
        self.assertCountEqual(seen["files"], ["noise/common.h", "light/common.h", "a.comp"])
        self.assertTrue(seen["path"].endswith("vendor/noise/common.h"))

    def test_a_profile_lists_its_programs_and_each_opens_on_its_hottest_line(self):
        name = "<img src=x>.frag"
        self.write("a.vert", "#version 450\nvoid main() {\n"
                   " gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex / 2, 0, 1);\n}")
        self.write(name, "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {\n c = gl_FragCoord;\n"
                   f" for (int i = 0; i < 200; i++)\n  c = sin(c); // {HOSTILE}\n}}")
        self.call("draw", "a.vert", name, "--size", "16x16", "--profile", "<i>p")
        seen = self.browse(self.output("report", "<i>p", "-o", "-"), PROGRAMS)
        self.assertEqual((seen["title"], seen["images"]), ("<i>p", 0))
        self.assertRegex(seen["rows"][0], rf"^{name} fragment.*{name}:6  c = sin")
        self.assertTrue(seen["lines"][0].endswith(HOSTILE))
        self.assertIn("gl_Position", seen["lines"][1])
        self.assertIn("a.vert:3", seen["findings"])

    def test_a_bank_conflict_and_an_uncoalesced_load_are_marked_on_their_rows(self):
        self.write("a.comp", shader("layout(binding = 0) buffer B { float data[]; }; shared float tile[2048];", """
            uint id = gl_LocalInvocationIndex;
            float far = data[id * 32];
            tile[id * 32] = far;
            barrier();
            data[id] = tile[id];""", 64))
        self.call("run", "a.comp", "--zeros", "0:0=8192", "--profile", "p")
        seen = self.browse(self.output("report", "p", "-o", "-"), FAULTS)
        self.assertRegex("|".join(seen["source"]), r"^[^|]*data\[id \* 32];uncoalesced\|[^|]*= far;bank conflicts$")
        self.assertRegex("|".join(seen["assembly"]), r"^[^|]*buffer_load.*uncoalesced\|[^|]*ds_store.*conflicts$")

    def test_it_needs_an_output_and_never_replaces_its_input(self):
        self.assert_refused("-o", "report", "scale.spv", status=2)
        before = self.read("scale.spv")
        self.call("report", "scale.spv", "-o", "scale.spv", status=1)
        self.assertEqual(self.read("scale.spv"), before)


unittest.main()
