"""The report, in headless Chromium. An added script clicks through the page, and notes what it sees."""

import html
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest

HOSTILE = '</script><img src=x onerror="document.title=1"><!-- &amp; %DATA%'

PROBE = """<script>
const rows = (list) => [...document.querySelectorAll(`#${list} .row`)];
const chosen = (list) => document.querySelector(`#${list} .chosen`).textContent;
const open = (view) => document.querySelector(`[data-view=${view}]`).click();
function scrollToEnd(list) {
  const box = document.getElementById(list);
  box.scrollTop = box.scrollHeight;
  box.dispatchEvent(new Event("scroll"));
}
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
document.documentElement.textContent = JSON.stringify(seen);
</script>"""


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
    def browse(self, page):
        self.write("probed.html", page.replace("</body>", PROBE + "</body>"))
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

    def test_it_needs_an_output_and_never_replaces_its_input(self):
        self.assert_refused("-o", "report", "scale.spv", status=2)
        before = self.read("scale.spv")
        self.call("report", "scale.spv", "-o", "scale.spv", status=1)
        self.assertEqual(self.read("scale.spv"), before)


unittest.main()
