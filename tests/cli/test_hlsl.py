"""HLSL: registers, entry points, stages, newer names, and DXC."""

import json
import os
import struct
import subprocess
import sys
import unittest

from command import CommandTest, ints

MAIN = "[numthreads(1, 1, 1)] void main()"
THREE = """cbuffer Parameters {0} {{ int scale; }};
StructuredBuffer<int> source {1};
RWStructuredBuffer<int> result {2};
[numthreads(1, 1, 1)] void main() {{ result[0] = source[0] * scale; }}
"""
STAGES = """cbuffer Place : register(b0) { float size; };
StructuredBuffer<float4> colours : register(t0);
struct Corner { float4 position : SV_Position; };
float4 shade(Corner corner) { return colours[0]; }
Corner VSMain(uint id : SV_VertexID) { Corner c = {float4(float2(id & 1, id >> 1) * size - 1, 0, 1)}; return c; }
float4 PSMain(Corner corner) : SV_Target { return shade(corner); }
"""


class Hlsl(CommandTest):
    def slots(self, source, *words):
        self.write("x.hlsl", source)
        rows = [line.split() for line in self.output("slots", "x.hlsl", *words).splitlines()[2:]]
        return {row[-1]: row[0] for row in rows}

    def result_of(self, source, *words, show="i32"):
        self.write("x.hlsl", source)
        return self.output("run", "x.hlsl", *words, "--zeros", "0:0=8", "--show", f"0:0={show}").split()[3:]

    def test_each_register_is_a_resource_of_its_own(self):
        self.write("six", ints(6))
        self.write("seven", ints(7))
        for registers, words, expected in [
            (["b0", "t0", "u0"], [], ["0:0", "0:1000", "0:3000"]),
            (["b1, space2", "t1, space2", "u1"], [], ["2:1", "2:1001", "0:3001"]),
            ([None, None, None], [], ["0:0", "0:1000", "0:3000"]),
            (["b2", "t1", "u0"], [], ["0:2", "0:1", "0:0"]),  # no two share a slot, so none moves
            (["b0", "t0, space1", "u0, space2"], [], ["0:0", "1:0", "2:0"]),
            (["space1", "space1", "u0, space1"], [], ["1:0", "1:1000", "1:3000"]),
            (["space1", " space2", "u0"], [], ["1:0", "2:0", "0:0"]),
            (["b2", "t1", None], [], ["0:2", "0:1", "0:0"]),
            (["b2", "t1", "u0"], ["--register-shift", "b=8,t=16,u=32"], ["0:10", "0:17", "0:32"]),
        ]:
            with self.subTest(registers=registers, words=words):
                source = THREE.format(*(f": register({name})" if name else "" for name in registers))
                self.assertEqual(self.slots(source, *words), dict(zip(["Parameters", "source", "result"], expected)))
                shown = self.output("run", "x.hlsl", *words, f"--buffer={expected[0]}=six", f"--zeros={expected[2]}=4",
                                    f"--buffer={expected[1]}=seven", f"--show={expected[2]}=i32")
                self.assertEqual(shown.split()[-1], "42")

    def test_moving_is_announced_and_a_bad_choice_is_refused(self):
        self.write("x.hlsl", THREE.format(": register(b0)", ": register(t0)", ": register(u0)"))
        self.assertIn(b"'Parameters' and 'source' would share slot 0:0", self.call("compile", "x.hlsl").stderr)
        self.assertEqual(self.call("compile", "x.hlsl", "--register-shift", "t=1,u=2").stderr, b"")
        self.assert_refused("would share slot 0:1", "compile", "x.hlsl", "--register-shift", "t=1,u=1")
        self.assert_refused("b|t|s|u", "compile", "x.hlsl", "--register-shift", "c=1", status=2)

    def test_those_without_a_register_fill_the_gaps_in_order(self):
        source = f"""RWByteAddressBuffer z; RWBuffer<int> y : register(u1); AppendStructuredBuffer<int> x;
            [[vk::binding(3002)]] RWStructuredBuffer<int> pinned : register(u0); int loose; Buffer<int> table[2];
            {MAIN} {{ x.Append(y[0]); z.Store(0, loose); pinned[0] = table[1][0]; }}"""
        expected = {"z": 3000, "y": 3001, "pinned": 3002, "x": 3003, "x@count": 3004, "$Global": 0, "table": 1000}
        self.assertEqual(self.slots(source), {name: f"0:{binding}" for name, binding in expected.items()})

    def test_what_may_share_a_slot_stays(self):
        pair = f"""Texture2D t : register(t0); SamplerState s : register(s0); Texture2D unused : register(t1);
            RWStructuredBuffer<float4> o : register(u1); {MAIN} {{ o[0] = t.SampleLevel(s, 0.5, 0); }}"""
        for words in [[], ["-g"]]:
            self.assertEqual(self.slots(pair, *words), {"t": "0:0", "s": "0:0", "o": "0:1"})
        aliases = f"""[[vk::binding(0)]] RWStructuredBuffer<int> a; [[vk::binding(0)]] ByteAddressBuffer b;
            {MAIN} {{ a[0] = b.Load(4); }}"""
        self.assertEqual(self.slots(aliases), {"a": "0:0", "b": "0:0"})

    def test_an_intrinsics_argument_is_evaluated_once(self):
        for call, value in [("f16tof32(next(0x4000).xy).y", 2), ("f32tof16(next(2)).w", 0x4000),
                            ("dst(next(3), 5).y", 15)]:
            source = f"""RWStructuredBuffer<int> o; static int calls; uint4 next(uint x) {{ calls++; return x; }}
                {MAIN} {{ o[0] = {call}; o[1] = calls; }}"""
            self.assertEqual(self.result_of(source), [str(value), "1"], call)

    def test_namespaces_keep_their_resources_apart(self):
        source = f"""namespace A {{ RWBuffer<int> r : register(u0); namespace B {{ RWBuffer<int> r; }} }}
            namespace C {{ cbuffer K : register(b0) {{ int k; }}; }} RWBuffer<int> r;
            {MAIN} {{ A::r[0] = k; A::B::r[0] = 2; r[0] = 3; }}"""
        self.assertEqual(self.slots(source), {"A::r": "0:3000", "A::B::r": "0:3001", "r": "0:3002", "K": "0:0"})

    def test_a_counter_goes_where_its_attribute_says(self):
        for attributes in ["vk::binding(1, 2), vk::counter_binding(5)", "vk::counter_binding(5)]] [[vk::binding(1, 2)"]:
            source = f"[[{attributes}]] AppendStructuredBuffer<int> a; {MAIN} {{ a.Append(9); }}"
            self.assertEqual(self.slots(source), {"a": "2:1", "a@count": "2:5"})
            shown = self.output("run", "x.hlsl", "--zeros=2:1=4", "--zeros=2:5=4", "--show=2:5=i32")
            self.assertEqual(shown.split()[-1], "1")

    def test_no_attribute_that_matters_is_ignored(self):
        for name in ["NumThreads", "NUMTHREADS"]:
            source = f"RWStructuredBuffer<int> r; [{name}(2, 1, 1)] void CS(uint i : SV_GroupIndex) {{ r[i] = 7; }}"
            self.assertEqual(self.result_of(source), ["7", "7"])
        self.write("x.hlsl", "[EarlyDepthStencil] float4 main() : SV_Target { return 1; }\n")
        self.assertIn("EarlyFragmentTests", subprocess.check_output(
            ["spirv-dis"], input=self.call("compile", "x.hlsl", "--emit", "spirv").stdout).decode())
        self.write("x.hlsl", f"""struct S {{ int a; [[vk::offset(16)]] int b; }};
            RWStructuredBuffer<S> r; {MAIN} {{ r[0].b = 1; }}""")
        self.assert_refused("would ignore [[vk::offset]]", "compile", "x.hlsl")

    def test_the_wave_has_the_size_that_the_source_requires(self):
        source = f"RWStructuredBuffer<int> r; [WaveSize(%s)] {MAIN} {{ r[0] = WaveGetLaneCount(); }}"
        for sizes, words, lanes in [("32, 64", [], 64), ("32, 64", ["--wave=32"], 32), ("8, 32", [], 32), (32, [], 32)]:
            self.assertEqual(self.result_of(source % sizes, *words)[0], str(lanes))
        self.assertEqual(self.rows("compile", "x.hlsl")[0]["wave"], 32)
        self.assertIn("wave32", self.output("explain", "x.hlsl"))
        self.assert_refused("needs a wave size of 32", "compile", "x.hlsl", "--wave", "64")
        for sizes, cause in [("16", "neither 32 nor 64"), ("2 * 16", "plain numbers")]:
            self.write("x.hlsl", source % sizes)
            self.assert_refused(cause, "compile", "x.hlsl")

    def test_the_stages_of_a_pipeline_get_their_slots_together(self):
        self.write("both.hlsl", STAGES)
        self.write("size", struct.pack("<f", 4))
        self.write("colour", struct.pack("<4f", 1, 0, 1, 1))
        self.call("draw", "both.hlsl", "both.hlsl", "--size", "1x1", "--color", "0=r8g8b8a8_unorm",
                  "--buffer", "0:0=size", "--buffer", "0:1000=colour", "--save", "0=out")
        self.assertEqual(self.read("out"), b"\xff\0\xff\xff")
        self.assertRegex(self.output("slots", "both.hlsl", "both.hlsl"), r"0:1000 +t0 +colours")
        linked = self.output("compile", "both.hlsl", "--entry", "PSMain", "--link", "both.hlsl", "--emit", "ir")
        self.assertIn("1000", linked)

    def test_the_entry_point_is_found_or_the_candidates_are_named(self):
        first = "RWStructuredBuffer<int> r;\n#define SIZE [numthreads(1, 1, 1)]\nSIZE void First() { r[0] = 1; }\n"
        second = "// void main() {}\n[numthreads(1, 1, 1)] void Second() { r[0] = 2; }\n"
        self.assertEqual(self.result_of(first), ["1", "0"])
        self.assertEqual(self.result_of(first + second, "--entry", "Second"), ["2", "0"])
        for words in [[], ["--entry", "second"], ["--entry", "main", "-X", "-w"]]:
            self.assert_refused("First (comp), Second (comp)", "compile", "x.hlsl", "-o", "out", *words)
        self.write("x.hlsl", "int helper() { return 1; }\n")
        self.assert_refused("no function has [numthreads] or semantics", "compile", "x.hlsl")

    def test_the_stage_comes_from_the_name_or_the_semantics(self):
        for name, words, entry, stage in [
            ("x.vert", [], "VSMain", "vertex"),
            ("x.frag", [], "PSMain", "fragment"),
            ("x.hlsl", ["--stage", "frag"], "PSMain", "fragment"),
            ("x.hlsl", ["--entry", "VSMain"], "VSMain", "vertex"),
            ("x.hlsl", ["--entry", "PSMain"], "PSMain", "fragment"),
        ]:
            self.write(name, STAGES)
            row = self.rows("compile", name, *words)[0]
            self.assertEqual((row["entry"], row["stage"]), (entry, stage))
        for main, stage in [
            ("void main(In i) { clip(i.uv.x); }", "fragment"),
            ("float4 main(In i) : COLOR0 { return i.uv.x; }", "fragment"),
            ("float4 main(In i, out float4 p : SV_Position) : COLOR0 { return p = i.uv.x; }", "vertex"),
        ]:
            self.write("x.hlsl", f"struct In {{ float2 uv : TEXCOORD; }};\n{main}\n")
            self.assertEqual(self.rows("compile", "x.hlsl")[0]["stage"], stage)

    def test_sized_types_and_the_functions_of_2021(self):
        halves = f"RWStructuredBuffer<float16_t> r; {MAIN} {{ float16_t2 v = {{1.5h, 2.0h}}; r[1] = v.x * v.y; }}"
        self.assertEqual(self.result_of(halves, show="f16"), ["0", "3", "0", "0"])
        chosen = f"""RWStructuredBuffer<int32_t2> r; {MAIN} {{
            uint32_t2 v = r[0] + uint2(1, 2); r[0] = select(and(v > 1, or(v < 1, v < 3)), v * 10, 7); }}"""
        self.assertEqual(self.result_of(chosen), ["7", "20"])
        own = f"""typedef float float16_t; int select(int a) {{ return a + 1; }}
            RWStructuredBuffer<half> r; {MAIN} {{ float16_t v = select(1); r[1] = v; }}"""
        self.assertEqual(self.result_of(own, show="f32"), ["0", "2"])

    def test_operations_have_the_meaning_of_hlsl(self):
        declarations = """RWStructuredBuffer<int> r : register(u0); [[vk::constant_id(0)]] const int spec = -5;
            int remainder(int a, int b) { return a % b; }"""
        for expression, expected in [
            ("(r[1] - 5) % 3", -2), ("remainder(-5, 3)", -2), ("remainder(5, r[1] - 3)", 2), ("spec % 3", -2),
            ("fmod(r[1] - 5.0, 3)", -2), ("(r[1] - 5.0) % 3", -2), ("WavePrefixSum(r[1] + 2)", 6),
            ("WavePrefixProduct(r[1] + 2.0)", 8), ("mad(r[1] + 2, 3, 1)", 7), ("ldexp(r[1] + 3.0, 2.0)", 12),
        ]:
            with self.subTest(expression):
                source = f"""{declarations} [numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex) {{
                    int value = {expression}; if (lane == 3) r[0] = value; }}"""
                self.assertEqual(self.result_of(source)[0], str(expected))

    def assert_values(self, declarations, statements, cases, *words):
        """In each expression, Z, I and U are zeros that no translator can see."""
        stores = "".join(f"r[{i}] = {expression};\n" for i, (expression, _) in enumerate(cases))
        self.write("x.hlsl", f"""RWStructuredBuffer<float> r : register(u0); {declarations}
            {MAIN} {{ float Z = r[0]; int I = Z; uint U = Z; {statements}\n{stores} }}""")
        self.call("run", "x.hlsl", f"--zeros=0:0={4 * len(cases)}", "--dump=0:0=out", *words)
        values = struct.unpack(f"<{len(cases)}f", self.read("out"))
        self.assertEqual([(expression, round(value, 4)) for (expression, _), value in zip(cases, values)], cases)

    def test_the_operator_multiplies_matrices_by_components(self):
        declarations = """typedef float2x2 Pair; struct S { float f; Pair a, b; };
            static const float2x2 K = {1, 2, 3, 4}, SQUARED = K * K;
            static const int N = 2 * 3 % 4; static float sized[N];
            Pair twice(float unused, matrix<float, 2, 2> m) { return m * 2 + m * m - m * m; }
            #define TIMES(a, b) a * b
            """
        statements = """float2x2 M = K + Z, sum = M, list[2] = {M, M}; S s = {1, M, M}; half2x2 H = M;
            sum *= M + 1; list[1] *= list[0] *= M; M[0][0] *= 1;"""
        self.assert_values(declarations, statements, [(f"({matrix})[0][1]", value) for matrix, value in [
            ("M * M", 4), ("K * K", 4), ("SQUARED", 4), ("M * M * M", 8), ("2 * M * -M", -8), ("M * 3 * M", 12),
            ("sum", 6), ("list[1]", 8), ("s.a * s.b", 4), ("twice(0, M) * M", 8), ("TIMES(M, K)", 4), ("H * H", 4),
            ("mad(M, M, M)", 6), ("(Pair)3 * M", 6), ("1 * matrix<float, 2, 2>(1, 2, 3, 4) * transpose(M)", 6),
            ("mul(M, M)", 10), ("mul(K, K)", 10), ("mul(M * M, M)", 18), ("mul(M, M) * M", 20),
            ("mul(M * M[0][0], M)", 10), ("mul(M[0][0] * M, M)", 10),
        ]])

    def test_a_cast_to_a_matrix_converts(self):
        declarations = """typedef float2x2 Pair; struct S { Pair m; };
            Pair three() { return 3; } Pair same(Pair m) { return m; }"""
        self.assert_values(declarations, "float3x3 M = 5 + Z; S zeroed = (S)0;", [
            (f"({matrix})[0][1]", value) for matrix, value in [
                ("(float2x2)3", 3), ("(Pair)-3 + 1", -2), ("(half2x2)(I + 4)", 4), ("(float2x2)(int)-2.5", -2),
                ("(float2x2)true", 1), ("(float2x2)2.5e-1", 0.25), ("(float2x2)int4(1, 2, 3, 4)", 2), ("(Pair)0", 0),
                ("(float2x2)M", 5), ("(float2x2)transpose(M) * (Pair)2", 10),
                ("zeroed.m", 0), ("three()", 3), ("same(I + 2)", 2),
            ]])

    def test_a_side_effect_is_not_repeated_for_each_element(self):
        self.write("more.hlsli", "static int n = 0;\nint next() { return ++n; }\nfloat2x2 back() { return next(); }\n")
        source = f"""#include "more.hlsli"
            RWStructuredBuffer<int> r; typedef float2x2 M; M same(M m) {{ return m; }} M made() {{ n++; return 3; }}
            struct S {{ int k; int step() {{ return k++; }} int get() {{ return k; }} }};
            int later() {{ return next(); }} int step(inout int x) {{ return x++; }}
            int pure(int x) {{ step(x); return x; }}
            {MAIN} {{ int i = r[0]; M m = 0, list[2] = {{(M)1, (M)2}}; S s = {{5}};
            %s; r[0] = i + n; r[1] = m[1][1]; }}"""
        for statement, place, effect in [
            ("m = (float2x2)i++", "x.hlsl:7", "change of 'i'"), ("M k = r[i += 2]", "x.hlsl:7", "change of 'i'"),
            ("m = same(later())", "x.hlsl:7", "call of 'later'"), ("m = back()", "more.hlsli:3", "call of 'next'"),
            ("m = max(m, step(i))", "x.hlsl:7", "call of 'step'"), ("m = i ? m : s.step()", "x.hlsl:7", "'S::step'"),
            ("m = r.IncrementCounter()", "x.hlsl:7", "atomic"), ("list[--i]._11_22 = 1", "x.hlsl:7", "change of 'i'"),
        ]:
            self.write("x.hlsl", source % statement)
            self.assertRegex(self.call("compile", "x.hlsl", status=1).stderr.decode(), f"{place}: .*repeat.*{effect}")
        for statement, result in [
            ("m = (M)list[++i] + (M)made()", ["2", "5"]), ("m = pure(i); m = m + same(s.get())", ["0", "6"]),
            ("m = M(i++, i++, i++, i++) + dot(sign(float2(next(), next())), 1)", ["6", "5"]),
            ("float4 v = next(); s = (S)next(); m = s.k + v.w", ["2", "3"]),
        ]:
            self.assertEqual(self.result_of(source % statement), result, statement)

    def test_an_argument_is_read_before_a_result_is_stored(self):
        statements = """float angle = Z + 2, cosine; sincos(angle, angle, cosine);
            raw.Store2(0, uint2(1, 2)); raw.Store2(0, raw.Load2(0).yx); uint2 swapped = raw.Load2(0);"""
        self.assert_values("RWByteAddressBuffer raw : register(u1);", statements, [
            ("angle", 0.9093), ("cosine", -0.4161), ("swapped.x", 2), ("swapped.y", 1)], "--zeros=0:1=8")

    def test_an_intrinsics_only_argument_is_converted(self):
        cases = [("log2(max(U, 16))", 4), ("length(int2(I + 3, 4))", 5), ("length((I + 3).xxxx)", 6), ("any(-I)", 0),
                 ("sqrt(int2(I, 1) > 0 ? 4 : 9).x", 3), ("WaveActiveCountBits(max(I, 2))", 1), ("rcp(two())", 0.5)]
        self.assert_values("int two() { return 2; } static const int N = sqrt(max(4, 9)); static float sized[N];", "",
                           cases + [("N", 3), ("saturate(I < 1)", 1), ("abs((double)I - 2)", 2)])
        statements = "float16_t h = (half)Z; half2 v = half2(h, 2.0h); bool b = I < 1;"
        self.assert_values("int two() { return 2; }", statements, cases + [
            ("(float)abs(h - 2.0h)", 2), ("any(v * h)", 0), ("any(max(v, v))", 1), ("all(half2(v.y, h))", 0),
            ("all(bool2(b, b))", 1), ("saturate(I < 1)", 1), ("saturate((h < 1.0h))", 1), ("abs(!b)", 0),
            ("length(b.xxxx)", 2), ("saturate(any(v))", 1), ("sqrt((I < 1) * 4)", 2), ("sqrt(16 >> (I + 2))", 2),
            ("(float)abs(I < 1 ? -v.y : h)", 2), ("WaveActiveSum(b && I == 0)", 1),
            ("saturate((bool)Z)", 0), ("(float)abs(v.y * (half)vector<float, 2>(-1, Z).x)", 2)])

    def test_intrinsics_take_each_component_of_a_matrix(self):
        statements = "float2x3 m = float2x3(Z - 1, 2, 0.25, -3, 4, -5), n = 7;"
        self.assert_values("", statements, [
            ("abs(m)[1][2]", 5), ("lerp(m, n, 0.5)[1][0]", 2), ("lerp(m, n, Z + 0.25)[1][2]", -2),
            ("lerp(m, n, abs(m))[0][2]", 1.9375), ("saturate(m)[0][2]", 0.25), ("saturate(m)[1][1]", 1),
            ("max(m, Z)[1][2]", 0), ("step(2.5, m)[1][1]", 1), ("pow(n, m)[0][1]", 49), ("fmod(m, 3)[1][2]", -2),
            ("abs(transpose(m - n))[2][1]", 12)])
        self.write("x.hlsl", "float4 main(float2x2 m : M) : SV_Target { return fwidth(m)[1].xyxy; }")
        self.call("compile", "x.hlsl")

    def test_what_glslang_would_get_wrong_is_named(self):
        source = f"""RWStructuredBuffer<float> r; void two(out float x) {{ x = 2; }} void up(inout float x) {{ x++; }}
            {MAIN} {{ float2x2 m = r[0], n; float16_t h; int i; %s; r[0] = m[0][0] + i + (float)h; }}"""
        for statement, words in [
            ("i = any(m)", "of a matrix: test each row"), ("m = m > 0 ? m : -m", "comparison of a matrix"),
            ("m = modf(m, n)", "`modf` or `frexp` of a matrix"), ("two(h)", "`out` argument"),
            ("sincos(r[0], h, r[1])", "`out` argument"), ("up(i)", "`inout` argument"),
        ]:
            self.write("x.hlsl", source % statement)
            self.assert_refused(words, "compile", "x.hlsl")
        declarations = "void two(out float x) { x = 2; } int one(int i) { return 1; two(i); }"
        self.assert_values(declarations, "int i; two(i);", [("i", 2), ("one(I)", 1)])

    def test_literals_survive_the_preprocessor(self):
        self.assert_values("\n#define ZERO '0'\n", r"""printf("a\n\"b"); // it's 'x'""", [
            ("ZERO", 48), ("'\"'", 34), (r"'\n'", 10), (r"'\''", 39), ("isinf(Z + 1.#INF) + 'A'", 66)])

    def test_constant_floats_have_remainders(self):
        declarations = """static const float A = -5.5, FOLDED = A % 2, CALLED = fmod(A, 2); struct S { float m; };
            static const S s = {7.5}; static const int N = int(2.5 * 4) % 4; static float sized[N];"""
        self.assert_values(declarations, "switch (I) { case 7 % 4: return; }", [
            ("FOLDED", -1.5), ("CALLED", -1.5), ("5.5 % 2", 1.5), ("-5. % 3", -2), ("5 % -1.5", 0.5), ("1e1 % 4", 2),
            ("A * -2 % 4", 3), ("s.m % 2", 1.5), ("sqrt(25) % 3", 2), ("(float)7 % 4", 3), ("fmod(-5, 3)", -2),
            ("(float2(1, -7) % 4).y", -3), ("fmod(fmod(float2(1, -7), 4), 2).y", -1), ("7 % 4 / 2", 1), ("N", 2),
        ])

    def test_intrinsics_have_their_documented_values(self):
        statements = """shared_word = 1; InterlockedCompareStore(shared_word, 1, 5);
            InterlockedCompareStore(shared_word, 1, 6); float sign = -2, count = 0;"""
        self.assert_values("groupshared uint shared_word;", statements, [
            ("lit(Z + 1, 0.5, 3).z", 0.125), ("lit(0.5, 0, 0).z", 1), ("lit(-1, 0.5, 3).z", 0),
            ("lit(++count, 1, 1).y", 1), ("count", 1), ("sign(Z - 3.5) / 2", 0), ("asint(sign(sign))", -1),
            ("sign(U + 0x80000000u)", 1), ("sign(float3(1, Z, -0.25)).z * 0.5", -0.5), ("max(sign(Z), 0.5)", 0.5),
            ("sign(float2x2(1, 2, -3, Z))[1][0]", -1), ("abs(U + 0xffffff00u) >> 24", 255), ("abs(I - 3)", 3),
            ("(I + 1) << 33", 2), ("((U + uint2(8, 8)) >> uint2(1, 34)).y", 2), ("shared_word", 5),
        ])

    def test_an_amended_source_keeps_its_files_and_lines(self):
        self.write("more.hlsli", "// the square\nfloat2x2 square(float2x2 m) { return m*m; } // of components\n")
        source = f"""#include "more.hlsli"
            RWStructuredBuffer<float2x2> r;
            {MAIN} {{
            r[0] = square(%s); // here\n}}"""
        self.write("x.hlsl", source % "r[1]")
        listing = self.output("compile", "x.hlsl", "-g")
        self.assertIn("// of components", listing)
        self.assertIn("// here", listing)
        self.call("compile", "x.hlsl", "-o", "out", "--depfile", "d")
        self.assertEqual(self.read("d"), b"out: x.hlsl more.hlsli\n")
        self.write("x.hlsl", source % "unknown")
        self.assert_refused("x.hlsl:4", "compile", "x.hlsl")
        self.write("x.hlsl", f"RWStructuredBuffer<float> r; {MAIN} {{ float2x2 m = r[0]; r[1] = m._12_21.y; }}")
        self.assert_refused("matrix swizzle); use --dxc", "compile", "x.hlsl")

    def test_buffers_are_laid_out_as_by_dxc(self):
        self.write("offsets", struct.pack("<64f", *range(0, 256, 4)))
        types = "struct S { float a; float3 b; }; struct T { S s; float c; float2 d; };"
        for declaration, offsets in [
            ("StructuredBuffer<S> s", {"s[0].b.x": 4, "s[1].a": 16, "stride(s)": 16}),
            ("StructuredBuffer<T> s", {"s[0].c": 16, "s[0].d.x": 20, "s[1].s.a": 32}),
            ("struct M { row_major float2x3 m; float2x3 n; float f; }; StructuredBuffer<M> s",
             {"s[0].m[1][0]": 16, "s[0].n[0][1]": 40, "s[0].f": 56, "s[1].m[0][0]": 64}),
            ("cbuffer C { float3 p; float f, list[2], g; row_major float2x3 m; float2x3 n; S s[2]; float z; }",
             {"f": 12, "list[1]": 32, "g": 48, "m[1][0]": 80, "n[0][1]": 112, "s[1].b.x": 164, "z": 176}),
            ("cbuffer C { float a : packoffset(c2.y); S s[1] : packoffset(c0); }", {"a": 36, "s[0].b.x": 4}),
            ("float a; float3 b; float2 c; float d : register(c3)", {"b.x": 4, "c.x": 16, "d": 48}),
        ]:
            with self.subTest(declaration):
                stores = "".join(f"r[{i}] = {place};" for i, place in enumerate(offsets))
                self.write("x.hlsl", f"""{types} {declaration}; RWStructuredBuffer<int> r : register(u1);
                    uint stride(StructuredBuffer<S> b) {{ uint n, size; b.GetDimensions(n, size); return size; }}
                    {MAIN} {{ {stores} }}""")
                self.call("run", "x.hlsl", "--buffer=0:0=offsets", f"--zeros=0:1={4 * len(offsets)}", "--dump=0:1=out")
                self.assertEqual(dict(zip(offsets, struct.unpack(f"<{len(offsets)}i", self.read("out")))), offsets)

    def test_lanes_may_choose_different_resources(self):
        self.write("six", ints(6))
        self.write("seven", ints(7))
        source = """RWStructuredBuffer<int> r : register(u0); struct S { int v; };
            ConstantBuffer<S> table[2] : register(b1);
            [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { r[i] = table[NonUniformResourceIndex(i)].v; }"""
        self.assertEqual(self.result_of(source, "--buffer=0:1:0=six", "--buffer=0:1:1=seven"), ["6", "7"])

    def test_only_a_byte_buffer_is_measured_in_bytes(self):
        source = f"""typedef ByteAddressBuffer Raw; RWStructuredBuffer<int> r : register(u0);
            Raw unused : register(t2), raw : register(t1);
            uint size_of(ByteAddressBuffer passed) {{ uint size; passed.GetDimensions(size); return size; }}
            {MAIN} {{ uint count, stride; r.GetDimensions(count, stride); r[0] = size_of(raw); r[1] = count; }}"""
        self.assertEqual(self.result_of(source, "--zeros", "0:1=24"), ["24", "2"])

    def test_dxc_is_called_when_asked_for(self):
        """DXC has no Debian package, so a stand-in records its command, and writes a module that we know."""
        self.write("x.hlsl", STAGES + '#include "more.hlsli"\n')
        self.write("more.hlsli", "static float16_t unused;\n")
        self.write("bin/dxc", f"#!{sys.executable}\nimport json, shutil, sys\njson.dump(sys.argv, open('words', 'w'))\n"
                   "shutil.copy('scale.spv', sys.argv[sys.argv.index('-Fo') + 1])\n")
        words = ["compile", "x.hlsl", "--dxc", "--stage", "frag", "-DA=1", "-X", "-O3", "-o", "out", "--depfile", "d"]
        self.assert_refused("needs dxc", *words, env={"PATH": os.getcwd()})
        os.chmod("bin/dxc", 0o755)
        self.call(*words, "--emit", "spirv", env={"PATH": os.path.abspath("bin")})
        self.assertRegex(" ".join(json.loads(self.read("words"))),
                         r" -spirv .* -T ps_6_6 -E PSMain .* -DA=1 -enable-16bit-types -O3 x\.hlsl$")
        self.assertEqual(self.read("out"), self.read("scale.spv"))
        self.assertEqual(self.read("d"), b"out: x.hlsl more.hlsli\n")
        self.call("compile", os.path.abspath("x.hlsl"), *words[2:], "--emit", "spirv", env={"PATH": "bin"})
        self.assertEqual(json.loads(self.read("words"))[-1], "/." + os.path.abspath("x.hlsl"))  # and so no option


unittest.main()
