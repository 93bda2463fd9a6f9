"""`run --check` and `draw --check`. A line that a finding must quote ends in a comment with its name."""

import functools
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "runners"))

from command import CommandTest, bugs_in
from glsl import translate

SOURCE = """#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_null_initializer : require
layout(local_size_x = %d) in;
layout(binding = 0) coherent buffer B { uint count, pair[2], b[]; };
layout(binding = 1, r32ui) uniform coherent uimage2DArray picture;
layout(binding = 2, rgba8) uniform imageBuffer row;
shared uint s[256], total, cleared[4] = {};
shared uint8_t bytes[256];
void main() {
    uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x, group = gl_WorkGroupID.x;
%s
}
"""


class Check(CommandTest):
    def check(self, body, *expected, size=128, groups=1, options=()):
        self.write("x.comp", SOURCE % (size, body))
        words = ["run", "x.comp", "--check", "--zeros", "0:0=2060", "--groups", str(groups), *options]
        words += ["--image", "0:1=size=16x8x2,format=r32_uint"] * ("picture" in body)
        words += ["--image", "0:2=size=128x1,format=r8g8b8a8_unorm"] * ("row" in body)
        errors = self.call(*words, status=3 if expected else 0).stderr.decode()
        self.assertEqual([(kind, *sorted(lines)) for kind, *lines in bugs_in(errors)], list(expected), errors)
        self.assertTrue(expected or not errors, errors)
        return errors

    def test_a_race_in_workgroup_memory_at_any_size_and_on_any_chip(self):
        body = "s[i] = i; // a\n%s\nb[i] = s[gl_WorkGroupSize.x - 1 - i]; // b"
        for size, options in [(128, []), (32, []), (128, ["--wave", "32", "--target", "gfx1201"]),
                              (64, ["--no-optimize", "--target", "gfx1030"])]:
            errors = self.check(body % "memoryBarrierShared();", ("race", "a", "b"), size=size, options=options)
            self.assertIn("x.comp:13", errors)
            self.assertIn("x.comp:15", errors)
            self.check(body % "barrier();", size=size, options=options)

    def test_a_tile_is_overwritten_while_it_is_read(self):
        body = "for (uint k = 0; k < 3; k++) {\ns[i] = b[i]; // a\nbarrier();\nb[i] += s[i ^ 64]; // b\n%s }"
        self.check(body % "", ("race", "a", "b"))
        self.check(body % "barrier();")

    def test_what_the_optimiser_removes_is_seen_and_what_it_merges_is_not(self):
        self.check("total = i; // a", ("race", "a", "a"))
        self.check("uint unused = s[i]; // a", ("uninitialised", "a"))
        self.check("s[i] = i; bytes[i] = uint8_t(i); barrier(); b[i] = bytes[127 - i];")
        self.check("bytes[i] = uint8_t(i); s[2 * i] = i; s[2 * i + 1] = i; atomicAdd(count, 1); barrier();"
                   "for (uint n = 64; n > 0; n /= 2) { if (i < n) s[i] += s[i + n] + bytes[n]; barrier(); }"
                   "if (i == 0) b[group] = s[0] + cleared[3];", groups=2)

    def test_a_subgroups_barrier_orders_only_its_lanes(self):
        body = "s[i] = i; // a\nsubgroupBarrier();\nb[i] = s[i ^ %d]; // b"
        self.check(body % 1)
        self.check(body % 64, ("race", "a", "b"))

    def test_races_in_a_buffer(self):
        errors = self.check("b[i] = group; // a", ("race", "a", "a"), groups=2)
        self.assertIn("of workgroup (1, 0, 0)", errors)
        self.check("count = 7;", groups=2)
        self.check("if (i == 0) count = 0; // a\natomicAdd(count, 1); // b", ("race", "a", "b"))
        body = "b[i] = i; // a\n%s barrier();\nb[128 + i] = b[127 - i]; // b"
        self.assertIn("does not order this kind of memory", self.check(body % "", ("race", "a", "b")))
        self.check(body % "memoryBarrierBuffer();")

    def test_the_last_workgroup_may_read_what_the_others_released(self):
        body = "b[group] = group; // a\n%s\nif (atomicAdd(count, 1) == 3)\npair[0] = b[0] + b[2]; // b"
        self.check(body % "memoryBarrierBuffer();", size=1, groups=4)
        self.check(body % "groupMemoryBarrier();", ("race", "a", "b"), size=1, groups=4)

    def test_one_invocation_may_release_what_its_workgroup_wrote(self):
        self.check("b[g] = g; memoryBarrierBuffer(); barrier(); if (i == 0) total = atomicAdd(count, 1); barrier();"
                   "if (total == 1) b[256 + i] = b[i];", groups=2)

    def test_each_invocation_may_read_back_a_value_that_all_store(self):
        self.check("total = 7; b[i] = total;")
        self.check("if (i > 0) total = 7; // a\nb[i] = total; // b", ("race", "a", "b"))

    def test_races_on_texels(self):
        own = "ivec3 p = ivec3(i & 15, i / 16, group);\nimageStore(picture, p, uvec4(g)); // a\n"
        body = own + "%s\nb[g] = imageLoad(picture, p ^ ivec3(%s)).x; // b"
        errors = self.check(body % ("", "0, 1, 0"), ("race", "a", "b"), options=["--target", "gfx1201"])
        self.assertIn("texel (0, 1, 0) of an image", errors)
        self.check(body % ("memoryBarrierImage(); barrier();", "0, 7, 0"), groups=2)
        self.check(body % ("memoryBarrierImage(); barrier();", "0, 0, 1"), ("race", "a", "b"), groups=2)
        self.check("imageAtomicAdd(picture, ivec3(1), i); imageStore(picture, ivec3(16, 0, 0), uvec4(i));")
        self.check(own + "imageAtomicAdd(picture, ivec3(0), 1); // b", ("race", "a", "b"))
        self.check("if (i > 0) imageStore(row, int(i), imageLoad(row, int(i)) + 0.5);"
                   "imageStore(row, 0, vec4(i + 1));")  # all are clamped to the same bytes
        self.assertIn("texel 1 of a buffer", self.check("imageStore(row, 1, vec4(i % 2)); // a", ("race", "a", "a"),
                                                        options=["--target", "gfx1030"]))

    def test_accesses_out_of_bounds(self):
        self.check("b[g] = 1;", groups=4)
        self.assertIn("bytes 2060 to 2063 of a buffer, which has 2060",
                      self.check("b[g + 1] = 1; // a", ("out-of-bounds", "a"), groups=4))
        for statement, index in [("s[2 * i + 2] = 1", 256), ("if (i == 2) pair[i] = 1", 2), ("b[int(i) - 1] = 1", -1),
                                 ("uint own[3] = {i, g, 1}; b[i] = own[i % 4]", 3),
                                 ("atomicAdd(cleared[i % 5], 1)", 4)]:
            self.assertIn(f"the index is {index}", self.check(f"{statement}; // a", ("out-of-bounds", "a")))

    def test_reads_of_what_nothing_wrote(self):
        self.check("if (group == 0) s[i] = 1;\nb[g] = s[i]; // a", ("uninitialised", "a"), groups=2)
        self.check("atomicAdd(total, 1); // a", ("uninitialised", "a"))
        self.check("if (i == 0) atomicExchange(total, 1); barrier(); b[i] = total;")
        body = "uint own[4]; for (uint k = 0; k < %d; k++) own[k] = k;\nb[i] = own[i %% 4]; // a"
        self.check(body % 3, ("uninitialised", "a"))
        self.check(body % 4)

    def test_barriers_in_divergent_flow(self):
        for condition, size in [("i < 5", 32), ("i < 5", 128), ("i < 64", 128), ("i >= 64", 128)]:
            self.check(f"if ({condition})\nbarrier(); // a", ("divergent-barrier", "a"), size=size)
        self.check("if (i < 64)\nbarrier(); // a\nelse\nbarrier(); // b", ("divergent-barrier", "a", "b"))
        self.check("if (group == 1) barrier();", size=100, groups=3)

    def test_the_results_are_those_of_a_plain_run(self):
        self.write("x.comp", SOURCE % (128, "s[i] = i * i; barrier(); b[i] = s[127 - i];"))
        words = ["run", "x.comp", "--zeros", "0:0=524", "--show", "0:0=u32"]
        self.assertEqual(self.output(*words, "--check"), self.output(*words))
        self.assert_refused("cannot be measured", *words, "--check", "--stats", "text", status=2)
        self.call("compile", "x.comp", "-o", "x.elf")
        self.assert_refused("is a code object", "run", "x.elf", "--check")

    def test_a_draw(self):
        source = ("#version 450\nlayout(binding = 0) buffer B { float b[]; }; layout(location = 0) out vec4 colour;\n"
                  "void main() { ivec2 p = ivec2(gl_FragCoord.xy); colour = vec4(dFdx(gl_FragCoord.x));\n"
                  "b[%s] = gl_FragCoord.y; // a\n}\n")
        words = ["draw", "x.frag", "--size", "7x7", "--zeros", "0:0=196", "--check"]
        for index, expected in [("7 * p.y + p.x", []), ("p.x", [("race", "a", "a")]),
                                ("8 * p.y + p.x", [("out-of-bounds", "a")])]:
            self.write("x.frag", source % index)
            self.assertEqual(bugs_in(self.call(*words, status=3 if expected else 0).stderr.decode()), expected)


STORAGE = "layout(binding = 0) buffer B { uint b[]; };"
STAGES = {
    "vert": "void main() { gl_Position = vec4(gl_VertexIndex % 3 & 1, gl_VertexIndex % 3 >> 1, 0, 1);\n@ }",
    "tesc": """layout(vertices = 3) out; layout(location = 0) out float own[]; layout(location = 1) patch out float sum;
        void main() { int i = gl_InvocationID; gl_out[gl_InvocationID].gl_Position = gl_in[i].gl_Position;
        gl_TessLevelInner[0] = 2; gl_TessLevelOuter[i] = gl_TessLevelInner[0];\n@ }""",
    "tese": """layout(triangles) in;
        void main() { gl_Position = gl_in[0].gl_Position + vec4(gl_TessCoord.xy, 0, 0);\n@ }""",
    "geom": """layout(triangles) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; gl_PointSize = 1; EmitVertex();\n@ }""",
    "task": """layout(local_size_x = 96) in; taskPayloadSharedEXT struct { uint count, items[96]; } payload;
        void main() { uint i = gl_LocalInvocationIndex;\n@\nEmitMeshTasksEXT(2, 1, 1); }""",
    "mesh": """layout(local_size_x = 96) in; layout(triangles, max_vertices = 160, max_primitives = 1) out;
        layout(location = 0) out float own[]; shared uint s[96];
        void main() { uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(96, 1);
        gl_MeshVerticesEXT[i].gl_Position = vec4(i & 1, i >> 1, 0, 1);
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);\n@ }""",
    "frag": "layout(location = 0) out vec4 colour; void main() { colour = vec4(1);\n@ }",
}


def source_of(stage, body):
    extension = "#extension GL_EXT_mesh_shader : require" * (stage in ("task", "mesh"))
    return f"#version 460\n{extension}\n{STORAGE}\n" + STAGES[stage].replace("@", body + "\n")


@functools.cache
def plain_module(stage):
    return translate(source_of(stage, ""), stage)


class Stages(CommandTest):
    def check(self, bodies, *expected, target="gfx1100"):
        """`bodies` has the last lines of each stage before the fragment shader."""
        words = []
        for stage, body in (bodies | {"frag": ""}).items():
            words.append(f"x.{stage}" if body else f"{stage}.spv")
            self.write(words[-1], source_of(stage, body) if body else plain_module(stage))
        words += ["--count", "90"] if "vert" in bodies else ["--groups", "2"]
        words += ["--size", "8x8", "--zeros", "0:0=4096", "--target", target, "--check"]
        errors = self.call("draw", *words, status=3 if expected else 0).stderr.decode()
        self.assertEqual([(kind, *sorted(lines)) for kind, *lines in bugs_in(errors)], list(expected), errors)
        return errors

    def test_the_outputs_of_a_patch(self):
        def tessellated(body):
            return {"vert": "", "tesc": body, "tese": ""}

        body = "own[gl_InvocationID] = i + gl_PrimitiveID; // a\n%s\nif (i == 0) sum = own[2]; // b"
        self.check(tessellated(body % "barrier();"), target="gfx1030")
        self.assertIn("in the control stage", self.check(tessellated(body % ""), ("race", "a", "b")))
        self.check(tessellated("sum = i; // a\nif (i == 2) own[gl_InvocationID] = own[i + 1]; // b"),
                   ("race", "a", "a"), ("out-of-bounds", "b"), target="gfx1201")

    def test_stages_that_share_a_program_keep_their_own_lines(self):
        bodies = {"vert": "b[0] = gl_VertexIndex; // vertex", "tesc": "", "tese": "b[1024] = 1; // evaluation",
                  "geom": "b[1] = gl_PrimitiveIDIn; // geometry"}
        errors = self.check(bodies, ("race", "vertex", "vertex"), ("out-of-bounds", "evaluation"),
                            ("race", "geometry", "geometry"))
        self.assertRegex(errors, r"(?s)vertex stage\n +x.vert:5.*evaluation stage\n +x.tese:6.*geometry stage")

    def test_a_later_stage_may_read_what_an_earlier_one_has_fenced(self):
        bodies = {"vert": "b[gl_VertexIndex] = 1; // a\n%s", "geom": "b[100] = b[3 * gl_PrimitiveIDIn]; // b"}
        self.check(bodies | {"vert": bodies["vert"] % "memoryBarrierBuffer();"}, target="gfx1030")
        self.assertIn("the two stages", self.check(bodies | {"vert": bodies["vert"] % ""}, ("race", "a", "b")))

    def test_a_mesh(self):
        body = "s[i] = i; // a\n%s\nown[i] = s[95 - i]; // b"
        self.check({"mesh": body % "barrier();"}, target="gfx1030")
        self.check({"mesh": body % ""}, ("race", "a", "b"), target="gfx1201")
        self.assertIn("by invocation 1 in the mesh", self.check({"mesh": "own[i / 2] = i; // a"}, ("race", "a", "a")))
        self.check({"mesh": "own[2 * i] = 1; // a\nif (i < 64)\nbarrier(); // b"}, ("out-of-bounds", "a"),
                   ("divergent-barrier", "b"), target="gfx1030")

    def test_a_task(self):
        body = "if (i == 0) payload.count = 0; // a\n%s\npayload.items[atomicAdd(payload.count, 1)] = i; // b"
        self.check({"task": body % "barrier();" + "\nb[96 * gl_WorkGroupID.x + i] = i; memoryBarrierBuffer();",
                    "mesh": "own[i] = b[i];"})
        self.assertIn("byte 0 of the payload", self.check({"task": body % "", "mesh": ""}, ("race", "a", "b")))
        self.check({"task": "atomicAdd(payload.count, 1); // a", "mesh": "if (i + gl_WorkGroupID.x == 0) b[0]++; // b"},
                   ("uninitialised", "a"), ("race", "b", "b"))


unittest.main()
