#!/usr/bin/env python3
"""Kinds of fault that other compilers have shipped. Each test computes what its shader must write.

With --witness the shaders run through ACO, which checks the tests themselves.
"""

import argparse
import array
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "runners"))

from runners import Buffer, Dispatch, Runners, Settings, add_runner_options

THREADS = 128
ROW = 64  # the most words that one invocation writes
WORD = 1 << 32
INT_MIN = 1 << 31
PROLOGUE = f"""#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = {THREADS}) in;
layout(binding = 0) readonly buffer Inputs {{ uvec2 inputs[]; }};
layout(binding = 1) buffer Rows {{ uint rows[][{ROW}]; }};
layout(push_constant) uniform Push {{ uint k; }};
uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, x = inputs[id].x, y = inputs[id].y, column = 0;
void put(uint value) {{ rows[id][column++] = value; }}
void put(int value) {{ put(uint(value)); }}
void put(uint64_t value) {{ put(uint(value)); put(uint(value >> 32)); }}
"""
K = 3
EDGES = [0, 1, 2, 7, 0x7FFFFF, 0x800000, 0xFFFFFF, 0x1000000, INT_MIN - 1, INT_MIN, INT_MIN + 1, WORD - 7, WORD - 1]
SCATTERED = [(id * 0x9E3779B1 % WORD ^ id >> 2, (id + 1) * 0x85EBCA6B % WORD) for id in range(THREADS)]
EDGY = [(EDGES[id % 13], EDGES[(id // 13 + 3) % 13]) for id in range(THREADS)]


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def quotient(a, b):
    """Rounded toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def halves(value):
    return [value % WORD, value >> 32]


def compile_glsl(body):
    with tempfile.TemporaryDirectory() as folder:
        source, module = Path(folder, "test.comp"), Path(folder, "test.spv")
        source.write_text(f"{PROLOGUE}void main() {{\n{body}\n}}\n")
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
        return module.read_bytes()


class Faults(unittest.TestCase):
    def check(self, body, expect, inputs=SCATTERED):
        """`expect(id, x, y, wave)` lists what an invocation puts. `wave` has each lane's id, x and y."""
        words = array.array("I", [word for pair in inputs for word in pair])
        buffers = (Buffer(0, 0, words.tobytes()), Buffer(0, 1, bytes(4 * ROW * THREADS)))
        dispatch = Dispatch(compile_glsl(body), buffers, push=K.to_bytes(4, "little"))
        invocations = [(id, *pair) for id, pair in enumerate(inputs)]
        for size in (32, 64):
            waves = [invocations[start : start + size] for start in range(0, THREADS, size)]
            expected = [[word % WORD for word in expect(*one, waves[one[0] // size])] for one in invocations]
            tight = Settings(size, max_vgprs=16, max_sgprs=32)
            for settings in (Settings(size), Settings(size, optimize=False), tight):
                rows = array.array("I", runner.run(dispatch, settings)[1]).tolist()
                for id, row in enumerate(expected):
                    self.assertEqual(rows[id * ROW :][:ROW], row + [0] * (ROW - len(row)), f"id {id}, {settings}")

    def test_uniform_value_read_after_lanes_left_on_different_trips(self):
        def expect(id, x, y, wave):
            value = K
            for trip in range(x % 8 + 1):
                value = value * 5 + trip
            return [value, x % 8, x % 8 * K % 2, sum(trip % 4 + 1 for trip in range(y, y + K))]

        self.check(
            """uint value = k, trip = 0;
            bool odd;
            for (;; trip++) {
                value = value * 5 + trip;
                odd = (trip * k & 1) == 1;
                if (trip == x % 8) break;
            }
            put(value); put(trip); put(odd ? 1u : 0u);
            uint total = 0;
            for (uint outer = 0; outer < k; outer++) {
                uint inner = 0;
                do inner++; while (inner <= (y + outer) % 4);
                total += inner;
            }
            put(total);""",
            expect,
        )

    def test_scalar_made_in_one_arm_while_the_other_breaks(self):
        def expect(id, x, y, wave):
            def run(stop, start):
                scalar, total = start, 0
                for trip in range(min(stop, 2 * K)):
                    scalar = scalar * 7 + trip
                    total += scalar
                return [scalar, total]

            return run(x % 8, K) + run(y % 8, K + 1)

        self.check(
            """uint scalar = k, total = 0;
            for (uint trip = 0; trip < 2 * k; trip++) {
                if (trip != x % 8) scalar = scalar * 7 + trip; else break;
                total += scalar;
            }
            put(scalar); put(total);
            scalar = k + 1, total = 0;
            for (uint trip = 0; trip < 2 * k; trip++) {
                if (trip == y % 8) { rows[id][3] = k * 11 + trip; break; } else scalar = scalar * 7 + trip;
                total += scalar;
            }
            put(scalar); put(total);""",
            expect,
        )

    def test_uniform_counter_that_also_feeds_a_divergent_value(self):
        def expect(id, x, y, wave):
            last_match = max((trip + 1 for trip in range(3 * K) if x >> trip & 1), default=0)
            lagged = (y + sum(range(1, 3 * K)) * 3) if x % 2 else 3 * K - 1
            repeats = sum(trip for trip in range(1, 3 * K) if x >> trip - 1 & 1)
            return [last_match, lagged, 3 * K, repeats]

        self.check(
            """uint counter = 0, last_match = counter, carried = y, lagged = 0, repeats = 0;
            while (counter < 3 * k) {
                lagged = carried;
                if (last_match == counter) { rows[id][3] = repeats; repeats += last_match; }
                bool matches = (x >> counter & 1) == 1;
                counter++;
                if (matches) last_match = counter;
                if (x % 2 == 0) { carried = counter; continue; }
                carried += counter * 3;
            }
            put(last_match); put(lagged); put(counter); put(repeats);""",
            expect,
        )

    def test_same_broadcast_and_ballot_under_two_sets_of_lanes(self):
        def expect(id, x, y, wave):
            def seen(lanes):
                votes = sum(1 << other % len(wave) for other, _, other_y in lanes if other_y & 4)
                return [lanes[0][2], *halves(votes), len(lanes)]

            arm = [one for one in wave if (one[1] % 3 == 0) == (x % 3 == 0)]
            last_trip = [one for one in wave if one[1] % 4 >= x % 4]
            return seen(wave) + seen(arm) + seen(wave) + seen(last_trip) + seen(wave)

        look = """first = subgroupBroadcastFirst(y); votes = subgroupBallot(bit);
            count = subgroupBallotBitCount(subgroupBallot(true));"""
        show = "put(first); put(votes.x); put(votes.y); put(count);"
        self.check(
            f"""bool bit = (y & 4) != 0;
            uint first, count;
            uvec4 votes;
            {look} {show}
            if (x % 3 == 0) {{ {look} }} else {{ {look} }}
            {show}
            {look} {show}
            uint trip = 0;
            do {{ {look} }} while (trip++ < x % 4);
            {show}
            {look} {show}""",
            expect,
        )

    def test_reduction_with_the_last_lane_inactive(self):
        def expect(id, x, y, wave):
            row = []
            for active in (lambda lane: lane != len(wave) - 1, lambda lane: lane % 16 != 15, lambda lane: lane < 5):
                lanes = [one for one in wave if active(one[0] % len(wave))]
                xs = [other_x for _, other_x, _ in lanes]
                before = sum(other_x for other, other_x, _ in lanes if other < id)
                wide = sum(other_y << 32 | other_x for _, other_x, other_y in lanes)
                results = [sum(xs), min(xs), max(map(signed, xs)), before, before + x, *halves(wide), len(lanes) * K]
                row += results if active(id % len(wave)) else [0] * len(results)
            return row

        reduce = """{ put(subgroupAdd(x)); put(subgroupMin(x)); put(subgroupMax(int(x))); put(subgroupExclusiveAdd(x));
            put(subgroupInclusiveAdd(x)); put(subgroupAdd(pack64(inputs[id]))); put(subgroupAdd(k)); }
            else column += 8;"""
        self.check(
            f"""#extension GL_EXT_shader_subgroup_extended_types_int64 : require
            if (lane != gl_SubgroupSize - 1) {reduce}
            if (lane % 16 != 15) {reduce}
            if (lane < 5) {reduce}""",
            expect,
        )

    def test_upper_half_of_a_product_of_24_bit_values(self):
        def expect(id, x, y, wave):
            a, b, wider = x % (1 << 24), y % (1 << 24), y % (1 << 25)
            product = signed(x, 24) * signed(y, 24)
            return [word for result in (a * b, product, a * b, a * wider, a * b, product) for word in halves(result)]

        body = """uint a = x & 0xffffff, b = y & 0xffffff, high, low;
            int sa = int(x) << 8 >> 8, sb = int(y) << 8 >> 8, signed_high, signed_low;
            umulExtended(a, b, high, low); put(low); put(high);
            imulExtended(sa, sb, signed_high, signed_low); put(signed_low); put(signed_high);
            imulExtended(int(a), int(b), signed_high, signed_low); put(signed_low); put(signed_high);
            umulExtended(a, y & 0x1ffffff, high, low); put(low); put(high);
            put(uint64_t(a) * uint64_t(b));
            put(uint64_t(int64_t(sa) * int64_t(sb)));"""
        self.check(body, expect, EDGY[:96] + SCATTERED[:32])

    def test_64_bit_division_by_a_constant(self):
        unsigned = [3, 7, 10, 14, 1 << 33, WORD - 1, WORD + 1, 10**18 + 9, (1 << 63) + 1, (1 << 64) - 1]
        negative_too = [3, 7, -7, 15, 1 << 32, -(1 << 40), 10**18 + 9]

        def expect(id, x, y, wave):
            n = y << 32 | x
            results = [n // d for d in unsigned] + [n % d for d in unsigned]
            results += [quotient(signed(n, 64), d) for d in negative_too]
            return [word for result in results for word in halves(result)]

        lines = [f"put(n {operator} {d}ul);" for operator in "/%" for d in unsigned]
        lines += [f"put(uint64_t(int64_t(n) / {d}l));" for d in negative_too]
        inputs = EDGY[:64] + EDGY[-39:] + SCATTERED[:25]
        self.check("uint64_t n = pack64(inputs[id]);\n" + "\n".join(lines), expect, inputs)

    def test_negation_folded_through_a_division(self):
        def expect(id, x, y, wave):
            d = y & 0xFC | 2
            minus_x, minus_d = -x % WORD, -d % WORD
            row = [minus_x // d, minus_x // 7, minus_x // 8, x // minus_d, -(x // d), minus_x // minus_d, minus_x % d]
            for divisor in (d, 2, 7, -d, signed(INT_MIN)):
                row += [quotient(signed(-x), divisor), -quotient(signed(x), divisor)]
            return row

        lines = [f"put(-int(x) / {d}); put(-(int(x) / {d}));" for d in ("int(d)", 2, 7, "-int(d)", "int(0x80000000)")]
        self.check(
            """uint d = y & 0xfc | 2;
            put(-x / d); put(-x / 7); put(-x / 8); put(x / -d); put(-(x / d)); put(-x / -d); put(-x % d);"""
            + "\n".join(lines),
            expect,
            EDGY,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--witness", action="store_true")
    add_runner_options(parser)
    arguments, for_unittest = parser.parse_known_args()
    with Runners(arguments) as runners:
        runner = runners.aco if arguments.witness else runners.ours
        unittest.main(argv=[sys.argv[0], *for_unittest])
