"""Source lines in ACO's code. The argument is Vulkan's header.

The Mesa 25.0 of get-mesa records none, so there the command must step aside. One that $RADV_ICD names must give them.
"""

import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

HEADER = Path(sys.argv.pop(1))
sys.path += [str(Path(__file__).parents[1] / folder) for folder in ["cli", "scenes"]]

import run
from command import WAVESMITH, CommandTest, place_of, rows_under

BUILD = WAVESMITH.parent
ICD = os.environ.get("RADV_ICD")
RADV = {"VK_DRIVER_FILES": ICD} if ICD else {"VK_DRIVER_FILES": str(BUILD / "mesa/radv.json"),
                                             "LD_LIBRARY_PATH": str(BUILD / "mesa")}
PLANTED = """#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Data { float at[]; };
layout(push_constant) uniform Push { Data data; };
layout(constant_id = 0) const int trips = 200;
shared float tile[2048];
void main() {
    uint id = gl_LocalInvocationIndex;
    float near = data.at[id];
    float far = data.at[id * 32 + 1]; // uncoalesced
    tile[id * 32] = near; // conflict
    tile[id + 1] = far;
    barrier();
    float x = tile[63 - id];
    for (int i = 0; i < trips; i++) { // loop
        x = sin(x) * exp2(x) + sqrt(x); // hot
        x = floor(x); // last
    }
    data.at[id] = x;
}
"""


@unittest.skipIf(os.environ.get("RADV_LIBRARIES"), "the command starts itself again, on the system's C library")
class AcoLines(CommandTest):
    def ask(self, *words, **options):
        return self.output(*words, env=os.environ | RADV, **options)

    def build(self, *options):
        self.write("a.comp", PLANTED)
        subprocess.run(["glslangValidator", "--quiet", "-V", *options, "a.comp", "-o", "a.spv"], check=True)

    def test_a_trace_names_a_hot_loop_a_bank_conflict_and_an_uncoalesced_load(self):
        builds = [("gfx1100", "-g"), ("gfx1030", "-g"), ("gfx1201", "-gVS")]
        for target, debug in builds if ICD else builds[:1]:
            with self.subTest(target):
                self.build(debug)
                self.ask("trace", "-o", "t", "--target", target, "--compiler", "aco", "--",
                         BUILD / "tests/trace/trace_commands", "a.spv")
                text = self.output("explain", "t")
                self.assertIn("by ACO", text)
                if not ICD:
                    self.assertIn("does not record lines", text)
                    self.assertIn("ds_store_b32", rows_under("LDS bank conflicts", text)[0])
                    continue
                for heading, mark in [("Modelled cycles by line", "hot"), ("By loop", "loop"),
                                      ("LDS bank conflicts", "conflict"), ("Uncoalesced", "uncoalesced")]:
                    self.assertRegex(rows_under(heading, text)[0], rf" {place_of(mark, PLANTED)} .*// {mark}$")

    def test_lines_change_no_instruction(self):
        listings = []
        for options in [[], ["-g"]]:
            self.build(*options)
            listings.append(self.ask("compile", "a.spv", "--compiler", "aco", "--spec", "0=777"))
        self.assertEqual(listings[0], re.sub(r"(?m)^;.*\n", "", listings[1]))
        self.assertEqual("// hot" in listings[1], bool(ICD))
        facts = json.loads(self.ask("explain", "a.spv", "--compiler", "aco", "--spec", "0=777", "--json"))
        self.assertEqual([loop["trips"] for loop in facts["loops"]], [777])
        for opcode, mark in [("v_sin", "hot"), ("v_floor", "last")]:
            lines = [f"a.comp:{it.get('line')}" for it in facts["instructions"] if it["text"].startswith(opcode)]
            self.assertEqual(lines, [place_of(mark, PLANTED) if ICD else "a.comp:None"])

    @unittest.skipUnless(ICD, "it needs a Mesa that records lines")
    def test_each_stage_of_a_draw_has_the_lines_of_all_its_shaders(self):
        translate = run.translate
        with mock.patch.object(run, "translate", lambda *source: translate(*source, "-g")):
            (scene,) = run.File(Path(__file__).with_name("traced.scenes"), HEADER).scenes("")
        self.ask("trace", "-o", "t", "--compiler", "aco", "--", "sh", "-c", '"$0" >/dev/null',
                 BUILD / "tests/scenes/runner_scenes", input=scene.script.encode())
        for stage, wanted in [("frag", ["gl_FragCoord / 32"]), ("tese", ["gl_TessCoord"]),
                              ("tesc", ["gl_VertexIndex", "gl_in[gl_InvocationID]"])]:
            rows = "\n".join(rows_under("Modelled cycles by line", self.output("explain", "t", "--stage", stage)))
            for text in wanted:
                self.assertIn(text, rows)


unittest.main()
