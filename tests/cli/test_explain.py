"""Source lines, `explain`, and the annotated listings."""

import json
import random
import re
import struct
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from command import EXAMPLES, SCALE, CommandTest, shader

OWN_SHADERS = [
    path
    for folder in (EXAMPLES, EXAMPLES.parent / "tests")
    for path in sorted(folder.rglob("*"))
    if path.suffix in (".comp", ".vert", ".frag") and not path.name.startswith("refused")
    if "#version" in path.read_text()  # the rest are parts, which a test puts together
]
PRESSURE = EXAMPLES / "pressure.comp"
DATA = "layout(binding = 0) buffer Data { float data[]; };"
HOSTILE = "</script><b>\"a\\n&amp;\\\" \x1b"

# Each line has an operation of its own, and most pass through unrolling, inlining or flattening.
LINES = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "wave.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    float x = data[id];
    for (int i = 0; i < 3; i++)
        x = sqrt(x);
    x = exp2(wave(x));
    while (x < 100) {
        x = ceil(x * x);
    }
    if (x > 200)
        data[id] = log2(x);
    if (gl_WorkGroupID.x == 7)
        data[0] = 0;
}
"""
WAVE = "float wave(float angle) {\n    return sin(angle);\n}\n"

# With lines, the arm is no longer only an OpKill, and what follows it is longer.
DISCARD = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    if (uv.x < 0)
        discard;
    colour = vec4(dFdx(uv), uv);
%s}
"""

OPTIMISED = """
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
%file = OpString "a.hlsl"
%text = OpString "first\r\nsec"
%more = OpString "ond\r\n#line 40\r\nfortieth"
%name = OpString "square"
OpName %sum "sum"
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%2 = OpConstant %uint 2
%40 = OpConstant %uint 40
%input = OpTypePointer Input %float
%output = OpTypePointer Output %float
%in = OpVariable %input Input
%out = OpVariable %output Output
%source = OpExtInst %void %debug DebugSource %file %text
%continued = OpExtInst %void %debug DebugSourceContinued %more
%local = OpExtInst %void %debug DebugLocalVariable %name %void %source %2 %2 %source %2
%main = OpFunction %void None %signature
%entry = OpLabel
%line = OpExtInst %void %debug DebugLine %source %2 %2 %2 %2
%x = OpLoad %float %in
%product = OpFMul %float %x %x
%value = OpExtInst %void %debug DebugValue %local %product %source
%later = OpExtInst %void %debug DebugLine %source %40 %40 %2 %2
%sum = OpFAdd %float %product %x
%rest = OpFRem %float %sum %product
%all = OpFMul %float %rest %x
OpStore %out %all
OpReturn
OpFunctionEnd
"""


OP_NAME, OP_LINE, OP_EXT_INST, OP_FUNCTION, OP_VARIABLE = 5, 8, 12, 54, 59


def instructions_of(module):
    words = list(struct.unpack(f"<{len(module) // 4}I", module))
    code, at = [], 5
    while at < len(words):
        code.append(words[at:][: words[at] >> 16])
        at += len(code[-1])
    return words[:5], code


def module_of(header, code):
    return b"".join(struct.pack(f"<{len(words)}I", *words) for words in [header, *code])


def line_of(path, text):
    [number] = [n for n, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line]
    return number


class Explain(CommandTest):
    def explain(self, *words):
        return json.loads(self.output("explain", "--json", *words))

    def explain_source(self, source, *words):
        self.write("a.comp", source)
        return self.explain("a.comp", *words)

    def translate(self, path, output, *options):
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", *options, path, "-o", output]
        Path(output).parent.mkdir(exist_ok=True)
        return subprocess.run(command, capture_output=True).returncode == 0

    def assert_same_code_however_built(self, paths):
        """Returns the share of the builds that glslang managed."""
        builds = {"plain": [], "lines": ["-g"], "full": ["-gVS"]}
        built = [
            (folder, f"{number}-{path.name}")
            for number, path in enumerate(paths)
            for folder, options in builds.items()
            if self.translate(path, f"{folder}/{number}-{path.name}.spv", *options)
        ]
        for folder in builds:
            for kind in "elf", "asm":  # the second compiles with WS_EXPLAIN
                self.call("compile", folder, "--emit", kind, "--out-dir", f"{folder}-code", "-j", "1")
        for folder, name in built:
            with self.subTest(name, build=folder):
                self.assertEqual(self.read(f"{folder}-code/{name}.elf"), self.read(f"plain-code/{name}.elf"))
                code = re.sub(rb"(?m)^;.*\n", b"", self.read(f"{folder}-code/{name}.s"))
                self.assertEqual(code, self.read(f"plain-code/{name}.s"))
        return len(built) / (len(builds) * len(paths))

    def test_our_shaders_give_the_same_code_with_debug_information_and_have_lines(self):
        self.assertGreater(len(OWN_SHADERS), 30)
        # Older glslangs crash on some types with -gVS.
        built = self.assert_same_code_however_built(OWN_SHADERS)
        self.assertGreater(built, 0.9)
        print(f"\n{len(OWN_SHADERS)} shaders, {built:.0%} of their three builds made: all give the same code")

        # The scalar code of vertex and fragment shaders mostly launches the wave, which no source asks for.
        everything, working = [], []
        for path in Path("lines-code").glob("*.s"):
            has_line = False
            for line in path.read_text().splitlines():
                if line.startswith(";"):
                    has_line = line != "; no line"
                elif not re.match(r"\.L| +s_(wait|delay|clause|nop|endpgm|sendmsg)", line):
                    everything.append(has_line)
                    if path.stem.endswith(".comp") or not line.startswith("    s_"):
                        working.append(has_line)
        for name, found in ("instructions", everything), ("of those, without graphics' scalar ones,", working):
            print(f"{sum(found)} of {len(found)} {name} have a line: {sum(found) / len(found):.1%}")
        self.assertGreaterEqual(sum(working) / len(working), 0.95)

    def test_debug_instructions_do_not_sway_a_discard(self):
        for length in range(0, 14, 2):
            self.write(f"{length}.frag", DISCARD % ("    colour = sqrt(colour) + colour;\n" * length))
        self.assertEqual(self.assert_same_code_however_built(sorted(Path().glob("*.frag"))), 1)

    def test_the_order_of_declarations_does_not_matter(self):
        """Newer glslangs change it under -gVS."""
        for name in "interpolation.frag", "attributes.vert":
            self.assertTrue(self.translate(EXAMPLES.parent / "tests/stages/shaders" / name, "a.spv"))
            header, code = instructions_of(self.read("a.spv"))
            first = next(at for at, words in enumerate(code) if words[0] & 0xFFFF == OP_FUNCTION)
            variables = [words for words in code[:first] if words[0] & 0xFFFF == OP_VARIABLE]
            code[:first] = [words for words in code[:first] if words not in variables] + variables[::-1]
            self.write("b.spv", module_of(header, code))
            self.assertEqual(self.output("compile", "b.spv"), self.output("compile", "a.spv"))

    def test_each_instruction_has_the_line_that_asked_for_it(self):
        self.write("a.comp", LINES)
        self.write("wave.glsl", WAVE)
        self.assertTrue(self.translate("a.comp", "full.spv", "-gVS"))
        expected = {"v_sqrt": "sqrt(", "v_sin": "sin(", "v_exp": "exp2(", "v_ceil": "ceil(", "v_log": "log2("}
        for words in ["a.comp"], ["a.comp", "--no-optimize"], ["full.spv", "--wave", "32", "--target", "gfx1201"]:
            facts = self.explain(*words)
            for mnemonic, call in expected.items():
                found = [it for it in facts["instructions"] if it["text"].startswith(mnemonic)]
                self.assertTrue(found, mnemonic)
                for it in found:
                    self.assertIn(call, facts["files"][it["file"]]["lines"][it["line"] - 1], words)

    def test_only_divergent_branches_and_loops_are_listed(self):
        self.write("wave.glsl", WAVE)
        found = {(it["line"], it["is_loop"]) for it in self.explain_source(LINES)["divergences"]}
        loop, branch = line_of("a.comp", "while"), line_of("a.comp", "x > 200")
        self.assertEqual(found - {(loop, False)}, {(loop, True), (branch, False)})

    def test_the_peak_has_its_line_and_variables(self):
        load = line_of(PRESSURE, "samples[i] = ")
        peak = self.explain(PRESSURE)["vgprs"]
        self.assertEqual(peak["line"], load)
        self.assertEqual(peak["live"][0], {"name": "samples", "registers": 64, "file": 0, "line": load})
        self.assertIn("sum", [value["name"] for value in peak["live"]])
        self.assertEqual(sum(value["registers"] for value in peak["live"]), peak["peak"])
        self.assertRegex(
            self.output("explain", PRESSURE), rf"VGPRs live at \S*pressure.comp:{load} .*\n +64  samples .*:{load} "
        )

    def live_counts(self, text, *options):
        """By instruction: as the compiler tells them, and as they are found in the code object's bytes."""
        self.write("a.comp", text)
        self.output("compile", "a.comp", "-o", "a.elf", *options)
        both = self.explain("a.comp", *options), self.explain("a.elf")
        return [[(it["vgprs"], it["sgprs"]) for it in facts["instructions"]] for facts in both]

    def test_live_registers_are_those_of_the_scheduled_code(self):
        body = "uint i = gl_LocalInvocationID.x; float sum = 0;"
        body += "".join(f"sum = sin(sum) + data[i + {64 * k}];" for k in range(20)) + "data[i] = sum;"
        for options in ["--wave", "32"], ["--target", "gfx1030"], ["--target", "gfx1201"]:
            told, found = self.live_counts(shader(DATA, body, 64), *options)
            self.assertEqual(told, found)
        most = max(vgprs for vgprs, _ in told)
        self.assertGreater(most, 2 * self.explain("a.comp", *options)["vgprs"]["peak"])
        self.assertIn(f"The finished code has up to {most} live", self.output("explain", "a.comp", *options))

    def test_a_value_is_not_live_where_it_is_undefined(self):
        body = """uint i = gl_LocalInvocationID.x; vec4 v;
            if (data[0] > 0) v = sin(vec4(data[i], data[i + 1], data[i + 2], data[i + 3]));
            for (int k = 0; k < data[1]; k++) data[i + k] += v.x * v.y + v.z * v.w * k;"""
        told, found = self.live_counts(shader(DATA, body, 64))
        self.assertEqual(told[0][0], 1)
        self.assertEqual(told[-12:], found[-12:])

    def test_values_that_a_loop_carries_count_once(self):
        body = """mat4 total = mat4(0);
            for (uint i = 0; i < gl_LocalInvocationID.x; i++)
                for (int k = 0; k < 16; k++) total[k / 4][k % 4] += data[i + k];
            for (int i = 0; i < 16; i++) data[i] = total[i / 4][i % 4];"""
        facts = self.explain_source(shader(DATA, body, 64))
        live = sum(value["registers"] for value in facts["vgprs"]["live"] if value["name"] == "total")
        self.assertEqual(live, 16)
        self.assertLessEqual(max(it["vgprs"] for it in facts["instructions"]), facts["statistics"]["vgprs"])

    def test_names_and_lines_of_an_optimised_module(self):
        self.write("a.spvasm", OPTIMISED)
        facts = self.explain("a.spvasm")
        self.assertEqual(facts["files"][0]["lines"], ["first", "second", *[""] * 37, "fortieth"])
        live = {(value["name"], value["line"]) for value in facts["vgprs"]["live"]}
        self.assertLessEqual({("square", 2), ("sum", 40)}, live)

    def test_later_versions_of_the_debug_set_are_read_too(self):
        self.assertTrue(self.translate(PRESSURE, "a.spv", "-gVS"))
        self.write("a.spv", re.sub(rb"DebugInfo\.1\d\d", b"DebugInfo.102", self.read("a.spv")))
        self.assertEqual(self.explain("a.spv")["vgprs"]["line"], line_of(PRESSURE, "samples[i] = "))

    def test_the_vgprs_that_it_asks_for_gain_the_wave(self):
        facts = self.explain(PRESSURE)
        waves, goal = facts["statistics"]["waves_per_simd"], facts["occupancy"]
        self.assertGreater(goal["next_waves"], waves)
        [limited] = self.rows("compile", PRESSURE, "--max-vgprs", str(goal["next_vgprs"]))
        self.assertEqual(limited["waves_per_simd"], goal["next_waves"])
        self.assertEqual((waves, goal["next_vgprs"]), (10, 60))  # 1,536 registers, in twelves for wave64
        text = self.output("explain", PRESSURE)
        self.assertIn("limited by VGPRs\n", text)
        self.assertIn(f"VGPRs must fall by {facts['statistics']['vgprs'] - 60}, to 60", text)

    def test_the_lds_that_it_asks_for_gains_the_wave_and_more_does_not(self):
        def with_lds(size):
            body = "tile[gl_LocalInvocationID.x] = 1; barrier(); data[0] = tile[int(data[1])];"
            return self.explain_source(shader(f"{DATA} shared float tile[{size // 4}];", body, 64))

        facts = with_lds(20000)
        self.assertIn("limited by LDS\n", self.output("explain", "a.comp"))
        goal = facts["occupancy"]
        self.assertEqual(with_lds(goal["next_lds_bytes"])["statistics"]["waves_per_simd"], goal["next_waves"])
        self.assertEqual(
            with_lds(goal["next_lds_bytes"] + 4)["statistics"]["waves_per_simd"], facts["statistics"]["waves_per_simd"]
        )

    def test_spills_are_named_and_add_up(self):
        facts = self.explain(PRESSURE, "--max-vgprs", "32")
        spilled = facts["vgprs"]["spilled"]
        self.assertEqual(spilled[0]["name"], "samples")
        self.assertEqual(sum(value["registers"] for value in spilled), facts["statistics"]["spilled_vgprs"])
        text = self.output("explain", PRESSURE, "--max-vgprs", "32")
        self.assertRegex(text, r"6\d are live at the peak and the limit is 32")

    def test_a_scratch_array_has_its_cause(self):
        body = "float table[100];\ntable[3] = data[0];\ntable[int(data[1])] = 2;\ndata[2] = table[3];"
        [array] = self.explain_source(shader(DATA, body))["arrays"]
        line = line_of("a.comp", "= 2;")
        self.assertEqual(array, {"name": "table", "bytes": 400, "cause": "indexed", "file": 0, "line": line})
        small = shader(DATA, body.replace("100", "8"))
        self.assertEqual(self.explain_source(small)["arrays"], [])
        self.assertEqual(self.explain_source(small, "--skip", "locals")["arrays"][0]["cause"], "not_promoted")

    def test_blocks_cover_the_code_and_follow_its_branches(self):
        self.write("wave.glsl", WAVE)
        facts = self.explain_source(LINES)
        code, blocks = facts["instructions"], facts["blocks"]
        self.assertEqual(len(code), facts["statistics"]["instructions"])
        ends = [block["first"] + block["count"] for block in blocks]
        self.assertEqual([block["first"] for block in blocks] + [len(code)], [0, *ends])
        labels = {block["label"]: index for index, block in enumerate(blocks)}
        graph = self.output("compile", "a.comp", "--emit", "cfg")
        for index, block in enumerate(blocks):
            last = code[block["first"] + block["count"] - 1]["text"].split()
            expected = [labels[last[1]]] if "branch" in last[0] else []
            expected += [] if last[0] in ("s_branch", "s_endpgm") else [index + 1]
            self.assertEqual(block["successors"], expected)
            self.assertEqual(list(map(int, re.findall(rf"b{index} -> b(\d+)", graph))), expected)

    def test_the_dearest_line_is_in_the_loop_and_a_load_stalls_its_reader(self):
        self.write("wave.glsl", WAVE)
        facts = self.explain_source(LINES)
        self.assertIn("v_sqrt", max(facts["instructions"], key=lambda it: it["stall_cycles"])["text"])
        self.assertRegex(self.output("explain", "a.comp"), r"loops\n +\d+% .* 1  a.comp:1[23] ")

    def test_a_module_without_lines_is_still_explained(self):
        text = self.output("explain", "scale.spv")
        self.assertIn("no source lines", text)
        self.assertIn("Occupancy: 16 of 16", text)
        self.assertNotIn(";", self.output("compile", "scale.spv"))

    def test_accents_crlf_and_a_byte_order_mark_change_nothing(self):
        source = SCALE.replace("void main()", "/* déjà */ void main()")
        self.write("é a.comp", source)
        expected = self.output("explain", "é a.comp")
        self.assertIn("é a.comp:6  /* déjà */ void main()", expected)
        self.write("é a.comp", "\ufeff" + source.replace("\n", "\r\n"))
        self.assertEqual(self.output("explain", "é a.comp"), expected)

    def test_hostile_text_stays_text(self):
        name = 'a"\n s_endpgm\\.spv'
        self.write("a.comp", shader(DATA, f"data[0] = 1; /* {HOSTILE} */"))
        self.assertTrue(self.translate("a.comp", "a.spv", "-g"))
        self.write(name, self.read("a.spv").replace(b"a.comp", b"a\nb\xff\r;"))
        shown = HOSTILE.replace("\x1b", "\\x1b")
        assembly = self.output("compile", name)
        self.assertIn(r"; a\x0ab\xff\x0d;:4  void main", assembly)
        self.assertIn(shown, assembly)
        assembler = "llvm-mc-22 -triple=amdgcn -mcpu=gfx1100 -mattr=+wavefrontsize64 -o out".split()
        subprocess.run(assembler, input=assembly.encode(), check=True)
        self.assertIn(shown, self.explain(name)["files"][0]["lines"][3])
        graph = self.call("compile", name, "--emit", "cfg").stdout
        picture = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True)
        texts = "\n".join(ElementTree.fromstring(picture.stdout).itertext())
        self.assertIn(shown, texts)

    def test_damaged_debug_instructions_are_passed_over(self):
        self.assertTrue(self.translate(PRESSURE, "a.spv", "-gVS"))
        expected = self.explain("a.spv")["statistics"]
        first_operands = {OP_EXT_INST: 4, OP_LINE: 1, OP_NAME: 1}
        choose = random.Random(1)
        for _ in range(20):
            header, code = instructions_of(self.read("a.spv"))
            for words in code:
                for at in range(first_operands.get(words[0] & 0xFFFF, len(words)), len(words)):
                    if choose.random() < 0.2:
                        words[at] = choose.choice([0, choose.randrange(header[3]), choose.randrange(110), 0xFFFFFFFF])
            self.write("b.spv", module_of(header, code))
            self.assertEqual(self.explain("b.spv")["statistics"], expected)


unittest.main()
