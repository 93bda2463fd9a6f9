"""Profiles: faults of performance are planted, and `explain` must name the line of each."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest, ints, place_of, rows_under, shader, spirv

PLANTED = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Push { int trips; };
shared float tile[2048];
float churn(float x) {
    for (int i = 0; i < trips; i++)
        x = sin(x) * exp2(x) + sqrt(x); // hot
    return x;
}
float twice(float x) {
    return churn(x) * 2; // inner call
}
void main() {
    uint id = gl_LocalInvocationIndex;
    float near = data[gl_GlobalInvocationID.x];
    float far = data[id * 32]; // uncoalesced
    tile[id * 32] = near; // conflict
    tile[id + 1] = far;
    barrier();
    float x = tile[63 - id];
    if (id < 16)
        x = twice(x); // outer call
    data[4096 + gl_GlobalInvocationID.x] = x;
}
"""

KNOWN_TRIPS = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
#extension GL_EXT_control_flow_attributes : require
void main() {
    float x = data[gl_LocalInvocationIndex];
    [[dont_unroll]] for (int i = 0; i < 4; i++)
        x = sin(x) * cos(x) + exp2(x) * log2(x) + sqrt(x);
    for (int i = 0; i < 1000; i++)
        x = fract(x * 1.5); // hot
    int n = 0;
    do x = ceil(x); while (++n < 300);
    while (x < data[0]) x *= 2;
    for (uint i = 0, few = uint(data[1]) & 0x3fff; i < few; i++) x = floor(x + 3);
    data[gl_LocalInvocationIndex] = x;
}
"""

HEADER = """static float churn(float x, int n) {
    _Pragma("nounroll") for (int i = 0; i < n; i++) // loop
        x = __builtin_amdgcn_sinf(x) / x + __builtin_sqrtf(x) / (x + 3); // hot
    return x;
}
__attribute__((noinline)) float apart(float x) {
    return __builtin_floorf(x) * 3; // apart
}
"""

KERNEL = """#include "a.h"
static float twice(float x, int n) { return churn(x, n) * 2; } // inner call
kernel void other(global float *p) { *p = __builtin_ceilf(*p); }
kernel void k(global float *p, int n) {
    local float tile[2048];
    int id = __builtin_amdgcn_workitem_id_x();
    float near = p[id];
    float far = p[32 * id + 1]; // uncoalesced
    tile[id * 32] = near; // conflict
    tile[id + 1] = far;
    __builtin_amdgcn_s_barrier();
    float x = apart(tile[31 - id]);
    _Pragma("nounroll") for (int i = 0; i < 30; i++) x = x * x + 1; // counted
    p[id] = twice(x, n); // outer call
}
"""

INLINED = """OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
%file = OpString "a.hlsl"
%outer_name = OpString "main"
%inner_name = OpString "remainder"
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%n = OpConstant %uint 17
%two = OpConstant %float 2.5
%input = OpTypePointer Input %float
%output = OpTypePointer Output %float
%in = OpVariable %input Input
%out = OpVariable %output Output
%source = OpExtInst %void %debug DebugSource %file
%outer = OpExtInst %void %debug DebugFunction %outer_name %void %source %n %n %source %outer_name %n %n
%inner = OpExtInst %void %debug DebugFunction %inner_name %void %source %n %n %source %inner_name %n %n
%body = OpExtInst %void %debug DebugLexicalBlock %source %n %n %inner
%site = OpExtInst %void %debug DebugInlinedAt %n %outer
%main = OpFunction %void None %signature
%entry = OpLabel
%x = OpLoad %float %in
%enter = OpExtInst %void %debug DebugScope %body %site
OpLine %file 3 0
%rest = OpFRem %float %x %two
%leave = OpExtInst %void %debug DebugScope %outer
OpStore %out %rest
OpReturn
OpFunctionEnd
"""


class Profile(CommandTest):
    def profile(self, folder, trips, file="a.comp", *more, **options):
        self.write("a.comp", PLANTED)
        self.write("push", ints(trips))
        (row,) = self.rows("run", file, "--groups", "40", "--zeros", "0:0=32768", "--push", "push", "--profile", folder,
                           *more, **options)
        return row

    def test_a_hot_loop_a_bank_conflict_and_an_uncoalesced_load_are_each_named(self):
        for target, wave in [("gfx1030", 64), ("gfx1100", 32), ("gfx1201", 64)]:
            with self.subTest(target):
                self.profile("p", 100, "a.comp", "--target", target, "--wave", str(wave))
                text = self.output("explain", "p")
                runs, lanes = (100, 25) if wave == 64 else (50, 50)
                hottest = rows_under("Modelled cycles by line", text)[0]
                self.assertRegex(hottest, rf" {runs}\.0 +{lanes}% .* {place_of('hot', PLANTED)} ")
                self.assertIn("a.comp:7 ", rows_under("By loop", text)[0])
                inner, outer = place_of("inner call", PLANTED), place_of("outer call", PLANTED)
                self.assertIn(f"churn from {inner}, in twice from {outer}",
                              "\n".join(rows_under("By inlined call", text)))
                (conflict,) = rows_under("LDS bank conflicts", text)
                self.assertRegex(conflict, rf"^ +{40 * 62} .* {place_of('conflict', PLANTED)} ")
                (load,) = rows_under("Uncoalesced", text)
                self.assertRegex(load, rf"^ +{40 * 64} +{wave}\.0 +{wave // 32}\.0 ")
                self.assertIn(f" {place_of('uncoalesced', PLANTED)} ", load)

    def test_a_wait_is_charged_to_the_load_that_it_waits_for(self):
        self.profile("p", 0)
        facts = json.loads(self.output("explain", "p", "--json"))
        stalled = [it for it in facts["instructions"] if "load" in it.get("measured", {}).get("stalls", {})]
        self.assertEqual({it["text"].split()[0] for it in stalled}, {"buffer_load_b32"})

    def test_the_counts_add_up_to_the_runs_own_and_depend_on_neither_threads_nor_profiling(self):
        row = self.profile("p", 3000, env=os.environ | {"WAVESMITH_SIM_THREADS": "3"})
        text = self.output("explain", "p", "--json")
        code = json.loads(text)["instructions"]
        executions = sum(it["measured"]["executions"] for it in code if "measured" in it)
        self.assertEqual(executions, row["executed"]["instructions"])
        self.assertAlmostEqual(sum(it["cycles"] for it in code) / row["modelled_cycles"], 1, 4)
        self.assertGreater(next(it for it in code if "buffer_store" in it["text"])["cycles"], 0)
        self.profile("p", 3000, env=os.environ | {"WAVESMITH_SIM_THREADS": "1"})
        self.assertEqual(self.output("explain", "p", "--json"), text)
        (plain,) = self.rows("run", "a.comp", "--groups", "40", "--zeros", "0:0=32768", "--push", "push")
        self.assertEqual(plain["modelled_cycles"], row["modelled_cycles"])

    def test_without_lines_loops_blocks_and_instructions_are_named(self):
        self.write("a.spv", spirv(PLANTED))
        self.call("compile", "a.spv", "-o", "a.elf")
        for file in ["a.spv", "a.elf"]:
            self.profile("p", 100, file)
            text = self.output("explain", "p")
            self.assertRegex(rows_under("Modelled cycles by block", text)[0], r"^ +[5-9]\d% +10[01]\.0 .* at 0x")
            self.assertRegex(rows_under("By loop", text)[0], r"^ +[5-9]\d% +10[01]\.0 ")
            self.assertIn("ds_store_b32", rows_under("LDS bank conflicts", text)[0])
            self.assertIn("buffer_load_b32", rows_under("Uncoalesced", text)[0])

    def profile_llvm(self, build, *more):
        self.write("src/a.h", HEADER)
        self.write("src/k.cl", KERNEL)
        subprocess.run(["clang-22", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-w", *build.split(),
                        "src/k.cl", "-o", "k.elf"], check=True)
        self.call("run", "k.elf", "--entry", "k", "--group-size", "32", "--arg", "zeros=8192", "--arg", "i32=700",
                  "--profile", "p", *more)
        return self.output("explain", "p")

    def test_llvms_code_without_lines_has_loops_and_instructions(self):
        text = self.profile_llvm("-mcpu=gfx1100")
        self.assertIn("by LLVM", text)
        self.assertRegex(rows_under("By loop", text)[0], r" 700\.0 ")
        self.assertIn("global_load_b32", rows_under("Uncoalesced", text)[0])
        self.assertNotIn("v_ceil", self.output("explain", "p", "--json"))

    def test_llvms_dwarf_names_each_line_and_call(self):
        for build in ["-mcpu=gfx1030 -gdwarf-4", "-mcpu=gfx1100 -gline-tables-only", "-mcpu=gfx1201 -g"]:
            with self.subTest(build):
                text = self.profile_llvm(build, "-I", "src")
                for heading, mark, source, file in [
                        ("Modelled cycles by line", "hot", HEADER, "src/a.h"), ("By loop", "loop", HEADER, "src/a.h"),
                        ("LDS bank conflicts", "conflict", KERNEL, "src/k.cl"),
                        ("Uncoalesced", "uncoalesced", KERNEL, "src/k.cl")]:
                    self.assertRegex(rows_under(heading, text)[0], rf" {place_of(mark, source, file)} .*// {mark}$")
                inner, outer = place_of("inner call", KERNEL, "k.cl"), place_of("outer call", KERNEL, "k.cl")
                self.assertIn(f"churn from {inner}, in twice from {outer}\n", text)
                self.assertIn(f"% in {place_of('apart', HEADER, 'src/a.h')} ", text)

    def test_a_code_object_is_explained_without_a_run_and_opens_no_file_that_it_names(self):
        self.assertNotIn("// hot", self.profile_llvm("-mcpu=gfx1100 -g"))
        text = self.output("explain", "k.elf", "--entry", "k", "-I", "p")
        self.assertIn(f" {place_of('counted', KERNEL, 'src/k.cl')}  (30 trips)", text)
        self.assertRegex(text, r"Highest pressure: [1-9]\d? VGPRs live at src/")
        self.assertIn("// hot", self.output("report", "k.elf", "--entry", "k", "-I", ".", "-o", "-"))
        self.assert_refused("other, k", "explain", "k.elf")
        self.write("junk", bytes(range(255, 0, -1)))
        for section in [".debug_info", ".debug_line", ".debug_abbrev"]:
            subprocess.run(["llvm-objcopy-22", f"--update-section={section}=junk", "k.elf", "bad.elf"], check=True)
            self.assertIn("(30 trips)", self.output("explain", "bad.elf", "--entry", "k"))

    def test_opencls_call_chains_have_only_the_authors_functions(self):
        self.write("k.cl", """int place(void) { return get_global_id(0) * get_global_size(0); }
            kernel void k(global int *p) { p[get_global_id(0)] = place(); }""")
        calls = json.loads(self.output("explain", "k.cl", "--json"))["calls"]
        self.assertEqual([call["name"] for call in calls], ["place"])

    def test_diff_compares_cycles_of_profiles_of_runs_and_of_source(self):
        for name, trips in [("old", 10), ("new", 20)]:
            self.write(f"{name}.json", json.dumps(self.profile(name, trips)))
            self.write(f"{name}.comp", KNOWN_TRIPS.replace("1000", f"{trips}00"))
        for ending, key in [("", "modelled_cycles"), (".json", "modelled_cycles"), (".comp", "estimated_cycles")]:
            self.assert_refused(f"{key} is more than 10% worse", "diff", "old" + ending, "new" + ending,
                                "--fail-on", f"{key}=10")
            self.call("diff", "new" + ending, "old" + ending, "--fail-on", key)
        self.assert_refused("not known of both", "diff", "old.comp", "new.comp", "--fail-on", "modelled_cycles")

    def test_an_edited_pipeline_pairs_with_its_earlier_self(self):
        corner = "vec4(gl_VertexIndex & 1, gl_VertexIndex / 2, 0, 1)"
        self.write("a.vert", f"#version 450\nvoid main() {{ gl_Position = {corner}; }}")
        for name, value in [("old", "gl_FragCoord"), ("new", "tan(gl_FragCoord)")]:
            self.write(f"{name}.frag", f"#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{c={value};}}")
            self.call("draw", "a.vert", f"{name}.frag", "--size", "16x16", "--profile", name)
        table = self.output("diff", "old", "new")
        self.assertRegex(table, r"(?s)\nmodelled_cycles[^\n]* new.frag \(fragment.*\n2 compared")
        self.assertRegex(self.output("explain", "new", "--stage", "vert"), r"(?s)^new.frag vertex.* a.vert:2 ")

    def test_a_wrong_or_damaged_folder_is_refused(self):
        self.assert_refused("has no profile", "explain", ".")
        self.profile("p", 1)
        self.assert_refused("no such program", "explain", "p", "--pipeline", "other")
        self.assert_refused("code that has run", "explain", "p", "--wave", "32", status=2)
        for pattern in ["*.json", "*.counts"]:
            (file,) = Path("p/profile").glob(pattern)
            file.write_bytes(file.read_bytes()[:-9])
            self.assert_refused("damaged", "explain", "p")


class Estimates(CommandTest):
    def test_known_trips_weigh_the_lines(self):
        self.write("a.comp", KNOWN_TRIPS)
        loops = json.loads(self.output("explain", "a.comp", "--json"))["loops"]
        self.assertEqual([loop["trips"] for loop in loops], [4, 1000, 300, 0, 0])
        rows = "\n".join(rows_under("Modelled cycles by line", self.output("explain", "a.comp")))
        self.assertLess(rows.index(place_of("hot", KNOWN_TRIPS)), rows.index("a.comp:8 "))

    def test_calls_that_an_optimiser_inlined_are_read_from_their_scopes(self):
        self.write("a.spvasm", INLINED)
        self.assertIn("remainder from a.hlsl:17", rows_under("By inlined call", self.output("explain", "a.spvasm"))[0])

    def test_the_shaders_of_a_ray_pipeline_are_estimated_together(self):
        header = "#version 460\n#extension GL_EXT_ray_tracing : require\n"
        self.write("a.rgen", header + """layout(binding = 0) uniform accelerationStructureEXT scene;
            layout(binding = 1) buffer B { float data[]; };
            layout(location = 0) rayPayloadEXT float p;
            void main() {
                traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0, vec3(0, 0, 1), 9, 0);
                data[0] = p;
            }""")
        for trips in [300, 600]:
            self.write(f"{trips}.rchit", header + f"""layout(location = 0) rayPayloadInEXT float p;
                void main() {{ p = gl_HitTEXT; for (int i = 0; i < {trips}; i++) p = sin(p); }}""")
        for name in ["a.rgen", "300.rchit", "600.rchit"]:
            subprocess.run(["glslangValidator", "--quiet", "-g", "--target-env", "vulkan1.2", name,
                            "-o", name + ".spv"], check=True)
        self.assert_refused("estimated_cycles is more than 10% worse", "diff", "a.rgen.spv+300.rchit.spv",
                            "a.rgen.spv+600.rchit.spv", "--fail-on", "estimated_cycles=10")

    def test_values_stay_live_between_the_arms_of_a_divergent_if(self):
        body = """vec4 v = data[gl_LocalInvocationIndex];
                  if (v.x > 0) { data[1] = v; v = atan(v); } else { data[2] = vec4(3); v = tan(data[9]); }
                  data[0] = v;"""
        self.write("a.comp", shader("layout(binding = 0) buffer B { vec4 data[]; };", body, 64))
        code = json.loads(self.output("explain", "a.comp", "--json"))["instructions"]
        switches = [it for it in code if re.match(r"s_and_not1_b64 exec", it["text"])]
        self.assertTrue(switches)
        self.assertGreaterEqual(min(it["vgprs"] for it in switches), 4)


unittest.main()
