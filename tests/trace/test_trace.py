"""`wavesmith trace` under RADV. The arguments are the build folder and Vulkan's header."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, HEADER = Path(sys.argv.pop(1)), Path(sys.argv.pop(1))
sys.path.append(str(Path(__file__).parents[1] / "scenes"))

from run import File

RADV = {"VK_DRIVER_FILES": str(BUILD / "mesa/radv.json"), "LD_LIBRARY_PATH": str(BUILD / "mesa")}
DRAWER = BUILD / "tests/scenes/runner_scenes"
ROW = r"^(\w{16}) +(\w+) +(\w+) +\d+ +(\d+) +\d+ +(\d+) +[\d.]+% +\d+ +\d+ +\d+ +\d+ *(.*)$"


class Trace(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="my trace")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def wavesmith(self, *words, status=0, script="", **variables):
        done = subprocess.run([BUILD / "wavesmith", *words], input=script, capture_output=True, cwd=self.folder,
                              env=os.environ | RADV | variables, text=True, errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_every_stage_has_a_row_with_the_programs_name_and_replays(self):
        (scene,) = File(Path(__file__).with_name("traced.scenes"), HEADER).scenes("")
        done = self.wavesmith("trace", "--compiler", "aco", "sh", "-c", '"$0" >/dev/null', DRAWER, script=scene.script)
        self.assertIn("with ACO under RADV", done.stderr)
        rows = re.findall(ROW, done.stdout, re.M)
        found = [(stage, compiler, int(runs), name) for _, stage, compiler, runs, _, name in rows]
        wanted = [(stage, "aco", 3, "2 stages") for stage in ("vertex", "fragment")]
        wanted += [(stage, "aco", 1, "4 stages") for stage in ("control", "evaluation", "fragment")]
        self.assertCountEqual(found, wanted)
        self.assertTrue(all(int(row[4]) for row in rows))
        self.assertIn("in the driver's own shaders", done.stdout)

        replay = self.wavesmith("compile", "--jobs", "wavesmith-trace/shaders.jobs", "--stats", "json")
        self.assertEqual([json.loads(line)["file"].count("+") for line in replay.stdout.splitlines()], [1, 3])

    def test_our_code_is_the_default_and_a_saved_module_has_the_programs_constants(self):
        done = self.wavesmith("trace", BUILD / "tests/layer/layer_client")
        self.assertIn("with our compiler under RADV", done.stderr)
        self.assertIn("our dispatches: 1\n", done.stdout)
        (module,) = self.folder.glob("wavesmith-trace/*.spv")
        self.assertRegex(subprocess.check_output(["spirv-dis", module], text=True), r"OpSpecConstant %uint 1234\n")

    def measured(self, folder, *words, **options):
        """Traces a program, and checks that each row of its table is a program of the profile, with the same cycles."""
        table = self.wavesmith("trace", "-o", folder, *words, **options).stdout
        rows = {(name, stage): int(cycles) for name, stage, _, _, cycles, _ in re.findall(ROW, table, re.M)}
        programs = [json.loads(line) for line in self.wavesmith("explain", folder, "--json").stdout.splitlines()]
        self.assertCountEqual([tuple(program["file"].split()[:2]) for program in programs], rows)
        for program in programs:
            cycles = sum(it["cycles"] for it in program["instructions"])
            self.assertAlmostEqual(cycles / rows[tuple(program["file"].split()[:2])], 1, 4)
        return programs

    def test_a_traced_module_is_explained_as_the_code_that_ran(self):
        (scene,) = File(Path(__file__).with_name("traced.scenes"), HEADER).scenes("")
        programs = self.measured("t", "--compiler", "aco", "sh", "-c", '"$0" >/dev/null', DRAWER, script=scene.script)
        self.assertEqual([program["compiler"] for program in programs], ["ACO"] * 5)
        self.assertIn("4 stages", (self.folder / "t/report.html").read_text())
        fragment = "t/" + re.search(r"(\w+\.spv) ", (self.folder / "t/shaders.jobs").read_text())[1]
        self.assertRegex(self.wavesmith("explain", fragment).stdout, r"^\w{16} fragment .* by ACO")
        self.assertIn("compiled anew", self.wavesmith("explain", fragment, "--wave", "32").stderr)

    def test_the_layer_explains_its_own_code_and_two_traces_compare(self):
        for compiler in ["wavesmith", "aco"]:
            self.wavesmith("trace", "-o", compiler, "--compiler", compiler, BUILD / "tests/layer/layer_client")
        programs = map(json.loads, self.wavesmith("explain", "wavesmith", "--json").stdout.splitlines())
        (ours,) = [program for program in programs if program["compiler"] == "wavesmith"]
        self.assertGreater(ours["vgprs"]["peak"], 0)
        self.assertTrue([it for it in ours["instructions"] if "0x4d2" in it["text"] and "measured" in it])
        table = self.wavesmith("diff", "aco", "wavesmith").stdout
        self.assertRegex(table, r"(?s)modelled_cycles +\d+ +\d+ .*\n1 compared")

    def test_aco_compiles_with_the_given_constants_and_is_compared_with_us(self):
        (self.folder / "a.comp").write_text("""#version 450
            layout(local_size_x = 32) in;
            layout(constant_id = 3) const float scale = 3;
            layout(set = 1, binding = 2) buffer B { uint n; float data[]; };
            void main() { for (uint i = 0; i < n; i++) data[i + gl_LocalInvocationIndex] *= scale; }""")
        for name, text in [("a.vert", "in vec4 p;\nvoid main() { gl_Position = p; }"),
                           ("a.frag", "out vec4 c;\nvoid main() { c = sin(gl_FragCoord); }")]:
            (self.folder / name).write_text("#version 450\nlayout(location = 0) " + text)
        aco = ("--compiler", "aco")
        code = self.wavesmith("compile", "a.comp", *aco, "--spec", "3=1234.5", "--target", "gfx1030").stdout
        self.assertRegex(code, r"(?s)buffer_load_dword .*0x449a5000.*s_endpgm\n$")
        facts = json.loads(self.wavesmith("explain", "a.comp", *aco, "--wave", "32", "--json").stdout)
        self.assertEqual((facts["compiler"], facts["wave"], len(facts["loops"])), ("ACO", 32, 1))
        self.assertEqual({it["loop"] for it in facts["instructions"] if "buffer_store" in it["text"]}, {1})
        self.assertRegex(self.wavesmith("compile", "a.vert+a.frag", *aco).stdout, r"(?s)exp pos0.*v_sin_f32.*exp mrt0")
        table = self.wavesmith("diff", *aco, ".").stdout
        self.assertRegex(table, r"(?s)\nvalu +[1-9].*OLD is RADV with ACO.*\n3 compared")
        self.assertIn("--emit asm", self.wavesmith("compile", "a.comp", *aco, "-o", "a.elf", status=2).stderr)
        other = {"VK_DRIVER_FILES": str(BUILD / "mesa/lavapipe.json")}
        self.assertIn("no RADV", self.wavesmith("compile", "a.comp", *aco, status=1, **other).stderr)

    def test_aco_is_told_each_chips_register_file(self):
        (self.folder / "a.comp").write_text("#version 450\nvoid main() {}")
        for target, vgprs in [("gfx1100", 768), ("gfx1102", 512)]:
            done = self.wavesmith("compile", "a.comp", "--compiler", "aco", "--target", target, RADV_DEBUG="info")
            self.assertIn(f"num_physical_wave64_vgprs_per_simd = {vgprs}\n", done.stdout + done.stderr)

    def test_a_child_that_drops_the_simulator_gets_no_device(self):
        done = self.wavesmith("trace", "env", "-u", "LD_PRELOAD", DRAWER, status=1)
        self.assertIn("did not preload the simulator", done.stderr)

    def test_without_a_recent_radv_the_small_driver_serves_and_aco_is_refused(self):
        other = {"VK_DRIVER_FILES": str(BUILD / "mesa/lavapipe.json")}
        self.assertIn("under our small driver", self.wavesmith("trace", "true", **other).stderr)
        self.assertIn("no RADV", self.wavesmith("trace", "--compiler", "aco", "true", status=1, **other).stderr)


unittest.main()
