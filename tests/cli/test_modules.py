"""Whole modules and folders, the languages that others translate, and messages that say what to do next."""

import json
import os
import sys
import unittest

from command import EXAMPLES, SCALE, CommandTest, shader

KERNELS = """[numthreads(8, 1, 1)] void first() {}
    RWStructuredBuffer<int> r; [numthreads(8, 1, 1)] void second() { r[0] = 1; }
    float4 paint() : SV_Target { return 1; }"""

# Two stages share a name, and the last entry point is refused.
MODULE = """OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %f "a/b"
    OpEntryPoint Vertex %g "a/b"
    OpEntryPoint GLCompute %h "huge"
    OpExecutionMode %f LocalSize 1 1 1
    OpExecutionMode %h LocalSize 4096 1 1
    %void = OpTypeVoid
    %type = OpTypeFunction %void
""" + "".join(f"%{name} = OpFunction %void None %type\n%{name}1 = OpLabel\nOpReturn\nOpFunctionEnd\n" for name in "fgh")

PIXELS = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = gl_FragCoord; }\n"


class Modules(CommandTest):
    def test_a_folder_compiles_every_entry_point(self):
        self.write("in/k.hlsl", KERNELS)
        self.write("in/m.spvasm", MODULE)
        rows = self.rows("compile", "in", "--out-dir", "out", status=1)
        self.assertEqual([(row.get("entry"), row.get("stage")) for row in rows],
                         [("first", None), ("second", None), ("paint", "fragment"), ("a/b", None), ("a/b", "vertex"),
                          (None, None)])
        self.assertIn("(entry point 'huge')", rows[-1]["error"])
        self.assertLess(rows[0]["instructions"], rows[1]["instructions"])
        self.assertEqual(sorted(os.listdir("out")), ["k.hlsl.first.elf", "k.hlsl.paint.elf", "k.hlsl.second.elf",
                                                     "m.spvasm.a_b-2.elf", "m.spvasm.a_b.elf"])
        self.assertEqual(len(self.rows("compile", "in/m.spvasm", "in/m.spvasm", "--stage", "vert")), 2)

    def test_one_file_shows_each_but_writes_one(self):
        self.write("k.hlsl", KERNELS)
        self.assertRegex(self.output("compile", "k.hlsl"), "(?s)entry point first.*entry point second.*global_store|"
                                                           "entry point first.*entry point second.*buffer_store")
        self.write("m.spvasm", MODULE)
        self.assert_refused("choose one with --entry", "compile", "m.spvasm", "-o", "out")
        self.write("m.spvasm", MODULE.replace('%f "a/b"', '%f "main"'))
        self.assertEqual([row["entry"] for row in self.rows("compile", "m.spvasm")], ["main"])

    def test_a_folder_has_the_glsl_that_is_a_whole_shader(self):
        self.write("in/whole.glsl", SCALE)
        self.write("in/header.glsl", "#version 450\nint f() { return 1; } // void main\n")
        self.write("in/body.glsl", "void main() {}\n")
        self.assertEqual([row["file"] for row in self.rows("compile", "in")], ["in/whole.glsl"])

    def stand_in_for(self, program):
        """It records its command, and writes a module that we know. Returns the environment that finds it."""
        self.write(f"bin/{program}", f"#!{sys.executable}\nimport json, shutil, sys\n"
                   "json.dump(sys.argv, open('words', 'w'))\n"
                   "shutil.copy('scale.spv', next(word for word in sys.argv if word.endswith('.spv')))\n")
        os.chmod(f"bin/{program}", 0o755)
        return {"PATH": os.path.abspath("bin")}

    def recorded(self):
        return " ".join(json.loads(self.read("words")))

    def test_slang_and_wgsl_go_through_their_compilers(self):
        for name, text, program, options, words in [
            ("x.slang", '[shader("compute")] void main() {}', "slangc", ["-DA=1", "--stage", "comp"],
             r"-lang slang in/x\.slang -target spirv -fvk-use-entrypoint-name -matrix-layout-column-major -o \S+ "
             r"-depfile \S+ -Iin/ -DA=1 -g$"),
            ("x.wgsl", "@compute @workgroup_size(1) fn main() {}", "naga", [],
             r"--input-kind wgsl --index-bounds-check-policy restrict .* -g in/x\.wgsl \S+\.spv$"),
        ]:
            self.write(f"in/{name}", text)
            self.write(f"in/library_{name}", "// no entry point")
            self.assert_refused(f"{name} needs {program} (", "compile", "in", env={"PATH": os.path.abspath("bin")})
            rows = self.rows("compile", "in", "-g", *options, env=self.stand_in_for(program))
            self.assertEqual([row["file"] for row in rows], [f"in/{name}"])
            self.assertRegex(self.recorded(), words)
            os.remove(f"in/{name}")

    def test_slang_without_attributes_gets_its_stage(self):
        self.write("x.slang", "void main() {}")
        self.call("compile", "x.slang", "--stage", "comp", env=self.stand_in_for("slangc"))
        self.assertIn(" -stage compute ", self.recorded())

    def test_the_options_of_wgsl(self):
        self.write("x.wgsl", "@id(0) override n = 1; @compute @workgroup_size(n) fn main() {}")
        path = self.stand_in_for("naga")
        self.assert_refused("-X --override", "compile", "x.wgsl", "--spec", "0=2", env=path)
        self.call("compile", "x.wgsl", "-X", "--index-bounds-check-policy", "-X", "unchecked", env=path)
        self.assertEqual(self.recorded().count("--index-bounds-check-policy"), 1)

    def test_a_pixel_shader_that_was_taken_for_compute(self):
        self.write("x.glsl", PIXELS)
        self.assert_refused("--stage frag", "compile", "x.glsl")
        self.call("compile", "x.glsl", "--stage", "frag")
        self.write("x.hlsl", "float4 main(float2 place) { return ddx(place).xyxy; }")
        self.assert_refused("--stage frag", "compile", "x.hlsl")
        self.write("x.glsl", shader("", "unknown;"))
        self.assertNotIn(b"--stage", self.call("compile", "x.glsl", status=1).stderr)

    def test_ray_stages_are_known_by_their_extensions(self):
        names = [str(EXAMPLES / "rays" / name) for name in ["camera.rgen", "sky.rmiss", "matte.rchit"]]
        self.assertIn("image_bvh", self.output("compile", "+".join(names)))
        self.assertIn("matte.rchit:", self.output("explain", names[2]))

    def test_only_a_narrow_wave_fits(self):
        self.write("x.comp", shader("layout(binding = 0) buffer B { int b[]; };",
                                    "int own[32768]; own[b[0]] = b[1]; b[2] = own[b[3]];"))
        self.assert_refused("it compiles with --wave 32", "compile", "x.comp")
        self.call("compile", "x.comp", "--wave", "32")


unittest.main()
