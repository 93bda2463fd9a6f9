"""The Kernel model: arguments, pointers, work-items and memory, from -O0 and -O2; and what is refused."""

import itertools
import re
import struct
import subprocess
import unittest
from pathlib import Path

from launch import HERE, buffer, build, run, wavesmith, write

SOURCE = Path(__file__).with_name("language.cl").read_text()
MIXED, PACKED = struct.Struct("<b15x3f4x3h2xq"), struct.Struct("<biq")


def zeros(count, kind="i"):
    return buffer(kind, [0] * count)


class Optimised(unittest.TestCase):
    LEVEL, WAVE = "-O2", 32

    @classmethod
    def setUpClass(cls):
        cls.module = build("language", SOURCE, cls.LEVEL)

    def launch(self, entry, arguments, size=1, groups=1):
        return run(self.module, entry, arguments, size, groups, self.WAVE)

    def test_work_items(self):
        size, groups, wave, expected = (5, 7, 2), (2, 1, 3), self.WAVE, []
        for place in itertools.product(range(6), range(7), range(10)):
            for at, n, count in zip(reversed(place), size, groups):
                expected += [at, at % n + 100 * (at // n), n + 100 * count + 10000 * n * count]
            index = place[2] % 5 + 5 * place[1] + 35 * (place[0] % 2)
            number, lane = divmod(index, wave)
            lanes = min(wave, 70 - number * wave)
            expected += [3, index, number + 100 * lane, lanes + 100 * -(-70 // wave) + 10000 * wave]
            expected += [lanes + 100 * lane, number * wave + 1, number == 0]
        self.assertTrue(self.launch("work_items", [zeros(len(expected))], "5,7,2", "2,1,3") == [expected])

    def test_arguments_by_value(self):
        mixed, packed = MIXED.pack(3, 0, 0, 4, 10, 20, 30, 1 << 40), PACKED.pack(0, -6, -(1 << 50))
        vectors = [bytes([0, 0, 200, 0]), struct.pack("<8i", *range(8))]
        [found] = self.launch("by_value", ["i8=-1", zeros(24, "q"), "i16=-2", mixed, "f64=5", packed, *vectors], 2)
        rows = [[-1, -2, 3, 4, 1060 - s, s, 1 << 40, 5, -6, -(1 << 50), 200, 7] for s in (10, 20)]
        self.assertEqual(found, rows[0] + rows[1])

    def test_struct_layout(self):
        mixed = [(i, 1, 2, 3, 4, 5, 6 + i, 1 << 33) for i in range(4)]
        packed = [(1, -70000, (1 << 40) - 1), (2, 80000, -1)]
        given = [b"".join(layout.pack(*row) for row in rows) for layout, rows in ((MIXED, mixed), (PACKED, packed))]
        found = self.launch("layout", [buffer("B", data) for data in given], 2)
        copies = [(*mixed[i][:-1], mixed[i][-1] + packed[i][1]) for i in range(2)]
        self.assertEqual(list(MIXED.iter_unpack(bytes(found[0]))), mixed[:2] + copies)
        self.assertEqual(list(PACKED.iter_unpack(bytes(found[1]))), [(1, -70000, (1 << 40) + 5), (2, 80000, 6)])

    def test_generic_pointers(self):
        found = self.launch("any_space", [zeros(80), buffer("i", [300] * 80), "local=320"], 40)[0]
        self.assertEqual(found[::2], [327 + i + (1000 if i % 3 else 0) for i in range(40)])
        self.assertEqual(found[1::2], [1 << i % 3 for i in range(40)])

    def test_local_memory_at_any_size(self):
        for n in (3, 100, 1024):
            [found] = self.launch("local_memory", [zeros(n), f"local={4 * n}", f"local={n}"], n)
            self.assertTrue(found == [i * (i + 1) // 2 + 100000 * n for i in range(n)], n)

    def test_atomics(self):
        found = self.launch("atomics", [zeros(7), zeros(1, "q")], 35, 2)
        self.assertEqual(found, [[70, -69 * 35, -69, (1 << 20) - 1, 140, -1, 1], [70 << 31]])

    def test_constants(self):
        self.assertEqual(self.launch("constants", [zeros(3), buffer("i", [8, 9])], 3)[0], [32098, 94100, 76102])

    def test_pointer_arithmetic(self):
        self.assertEqual(self.launch("pointers", [zeros(3), "i32=-2"]), [[18, 19, 3]])

    def test_negative_indices(self):
        self.assertEqual(self.launch("neighbours", [zeros(2), buffer("i", range(80))], 2)[0], [20600, 20701])

    def test_copies(self):
        source, expected = [i % 251 for i in range(704)], [0] * 704
        expected[1:40], expected[50:71], expected[100:701] = source[2:41], [9] * 21, source[:601]
        self.assertEqual(self.launch("copies", [zeros(704, "B"), buffer("B", source), "i32=39"])[0], expected)

    def test_group_copies(self):
        found = self.launch("group_copies", [zeros(198), buffer("i", range(400))], "35,2")[0]
        self.assertEqual(found, [n for n in range(4, 400) if n % 4 < 2])

    def test_collective_functions(self):
        rows = [[149 * 75 << 30, i * (i - 1) // 2, 50 - min(i, 89), 74, 103, 1] for i in range(150)]
        self.assertTrue(self.launch("collectives", [zeros(900, "q")], "50,3") == [sum(rows, [])])

    def test_too_many_groups(self):
        with self.assertRaisesRegex(AssertionError, "at most 65535 workgroups"):
            self.launch("required", [zeros(16)], "8,2", "1,65536")

    def test_required_size(self):
        self.assertEqual(self.launch("required", [zeros(16)], "8,2"), [list(range(2, 160, 10))])
        with self.assertRaisesRegex(AssertionError, "requires the workgroup size 8,2,1"):
            self.launch("required", [zeros(16)], 16)


class Unoptimised(Optimised):
    LEVEL, WAVE = "-O0", 64


class Command(unittest.TestCase):
    def compile(self, source, *options):
        return wavesmith("compile", write("kernel.cl", source), *options)

    def test_metadata_follows_the_signature(self):
        source = "kernel void k(char c, global int *o, local int *l, constant int *t, int4 v) { *o = get_work_dim(); }"
        self.assertEqual(self.compile(source, "-o", HERE / "k.elf").returncode, 0)
        notes = subprocess.check_output(["llvm-readelf-22", "--notes", HERE / "k.elf"], text=True)
        fields = re.findall(r"offset: +(\d+)\n(?:.*align.*\n)?.*size: +(\d+)\n.*value_kind: +(\w+)", notes)
        self.assertEqual(
            " ".join(":".join(field) for field in fields[:6] + fields[-2:]),
            "0:1:by_value 8:8:global_buffer 16:4:dynamic_shared_pointer 24:8:global_buffer 32:16:by_value "
            "48:4:hidden_block_count_x 104:8:hidden_global_offset_z 112:2:hidden_grid_dims",
        )
        self.assertNotIn("reqd_workgroup_size", notes)

    def test_scalar_loads_only_from_what_is_never_written(self):
        cases = {"constant int *": True, "global const int *restrict": True, "global const int *": False}
        for qualifiers, scalar in cases.items():
            source = f"kernel void k(global int *o, {qualifiers} p, int n) {{ while (n--) o[n] = *p++ * n; }}"
            assembly = self.compile(source, "--emit", "asm", "-o", "-").stdout
            self.assertIn("global_store", assembly)
            self.assertEqual("global_load" not in assembly, scalar, qualifiers)

    def test_refusals(self):
        for source, message in (
            ("int f(int n) { return n ? f(n / 2) / n : 1; } kernel void k(global int *o) { *o = f(*o); }", "recursion"),
            ("kernel void k(global float *o) { *o = tgamma(*o); }", "tgamma of OpenCL.std is not supported"),
            ("kernel void k(global double *o) { *o = sin(*o); }", "sin of OpenCL.std is not supported for doubles"),
            ("int elsewhere(void); kernel void k(global int *o) { *o = elsewhere(); }", "'elsewhere' has no body"),
            ("global int n; kernel void k(global int *o) { *o = n++; }", "program-scope variables"),
            ("constant int n = 1, *constant t[] = {&n, 0}; kernel void k(global int *o) { *o = *t[*o]; }", "addresses"),
            ("kernel void a() {} kernel void b() {}", "the module has 'a', 'b'"),
            ("kernel void k() { oops; }", "kernel.cl:1:19: error"),
        ):
            with self.subTest(message):
                result = self.compile(source, "-o", HERE / "k.elf")
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
