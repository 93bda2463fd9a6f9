#!/usr/bin/env python3
"""printf, program-scope variables, and source lines."""

import subprocess
import unittest

from launch import HERE, buffer, build, run, wavesmith, write

# The arguments, with `int n` being -3, and the text.
PRINTS = [
    (r'"plain: 100%%\t\\n"', "plain: 100%\t\\n"),
    ('"%d %+5i %-4u|%#x %03o %c", n, -n, 7, n, 8, 68 + n', "-3    +3 7   |0xfffffffd 010 A"),
    ('"%hhu %hd %lx %ld", n, 65536 + n, (ulong)n << 32, (long)n', "253 -3 fffffffd00000000 -3"),
    ('"%f %.2e %g %a", n / 2.f, n * 1e100, n / 0., 0.5', "-1.500000 -3.00e+100 -inf 0x1p-1"),
    ('"%s|%6s|%.2s|%s|%d", "", "four", "abc", "three" + 2, n', "|  four|ab|ree|-3"),
    ('"%v2hhd %v3hx %.1v4hlf %v2ld", (char2)(n, 1), (ushort3)n, (float4)(n, 0, 1, 2), (long2)n',
     "-3,1 fffd,fffd,fffd -3.0,0.0,1.0,2.0 -3,-3"),
    ('"%v16hlu %v2lg %p", (uint16)1, (double2)n, (global void *)(size_t)-n', "1," * 15 + "1 -3,-3 0x3"),
    ('"%zu %td %4s|%.2v2hf", (size_t)-n, (ptrdiff_t)n, "", (half2)n', "3 -3     |-3.00,-3.00"),
]  # fmt: skip

SOURCE = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
SOURCE += "kernel void forms(int n) {" + "".join(f'printf({a}); printf("\\n");' for a, _ in PRINTS) + "}"
SOURCE += r"""
int say(int n) { return printf("lane %d\n", n); }
kernel void odd(void) { if (get_global_id(0) & 1) say(get_global_id(0)); }
kernel void flood(global int *failures)
{ for (int i = 0; i < 520; i++) atomic_sub(failures, printf("%.0v16lu", (ulong16)0)); }

global int counter = 5, zeros[100];
global struct { char tag; long4 wide; global int *to; } links[] = {{1, 2, &counter}, {3, 4, &zeros[7]}, {5, 6, 0}};
constant char *constant names[] = {"ab", "cde"};
kernel void count(global int *o)
{
    static global int calls = 10;
    o[get_global_id(0)] = atomic_inc(&counter) + 100 * atomic_add(&calls, 0);
}
kernel void follow(global int *o)
{
    int i = *o;
    if (i)
        zeros[7] = 40;
    for (int j = 0; links[j].to; j++)
        *links[j].to += links[j].tag + links[j].wide.w;
    o[0] = counter, o[1] = zeros[7 * i], o[2] = names[i][2], o[3] = links[i].to == &zeros[7], o[4] = zeros[99 * i];
    local int shared;
    o[5] = get_fence(i ? (int *)&shared : (int *)o), o[6] = get_fence((int *)&counter);
}
"""


class Program(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.module, cls.object = build("program", SOURCE, "-X", "-w"), HERE / "program.elf"
        result = wavesmith("compile", cls.module, "--all-entries", "-o", cls.object)
        assert result.returncode == 0, result.stderr

    def printed(self, entry, size, *options):
        result = wavesmith("run", self.object, "--entry", entry, "--group-size", size, *options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_formats(self):
        self.assertEqual(self.printed("forms", 1, "--arg", "i32=-3").splitlines(), [text for _, text in PRINTS])

    def test_wrong_formats_are_refused(self):
        cases = {"lacks": '"%*d", 2, 3', "2 components for a conversion of 4": '"%v4hld", (int2)1', "more conv": '"%d"'}
        source = "".join(f"kernel void k{n}(void) {{ printf({text}); }}" for n, text in enumerate(cases.values()))
        module = build("wrong", source, "-X", "-w")
        for n, message in enumerate(cases):
            self.assertIn(message, wavesmith("compile", module, "--entry", f"k{n}").stderr)

    def test_each_lane_prints_once(self):
        lines = self.printed("odd", 40, "--groups", 3).splitlines()
        self.assertCountEqual(lines, [f"lane {i}" for i in range(1, 120, 2)])

    def test_a_full_buffer_keeps_whole_records(self):
        text, failures = self.printed("flood", 64, "--arg", "zeros=4", "--show", "0=i32").split("buffer 0")
        fitting = (4 << 20) // 132
        self.assertEqual((len(text), int(failures.split()[-1])), (15 * fitting, 64 * 520 - fitting))

    def test_variables(self):
        self.assertCountEqual(run(self.object, "count", [buffer("i", [0] * 70)], 70)[0], range(1005, 1075))
        for module, chip in ((self.object, "gfx1100"), (self.module, "gfx1030"), (self.module, "gfx1201")):
            found = run(module, "follow", [buffer("i", [1] * 7)], options=["--target", chip])
            self.assertEqual(found, [[8, 47, ord("e"), 1, 0, 1, 2]])

    def test_the_oldest_language(self):
        module = build("old", "kernel void k(global int *o) { *o = get_global_size(*o); }", "-X", "-cl-std=CL1.1")
        self.assertEqual(run(module, "k", [buffer("i", [7])]), [[1]])

    def test_correct_rounding_is_not_promised(self):
        source, option = write("empty.cl", "kernel void k(void) {}"), "-cl-fp32-correctly-rounded-divide-sqrt"
        self.assertIn(f"{option} is not supported", wavesmith("compile", source, "-X", option).stderr)

    def test_lines_of_included_files(self):
        write("inner.h", "kernel void k(global float *o)\n{\n    o[1] = outer(o[2] / o[3]);\n}\n")
        source = write("outer.cl", 'float outer(float x)\n{ return sin(x); }\n#include "inner.h"\n')
        text = wavesmith("explain", source).stdout
        self.assertIn("inner.h:3  o[1] = outer(o[2] / o[3]);", text)
        self.assertIn("outer.cl:2  { return sin(x); }", text)

    def test_llvm_reads_the_object(self):
        listing = subprocess.run(["llvm-readelf-22", "--all", self.object], capture_output=True, text=True)
        self.assertEqual((listing.stderr, listing.stdout.count("R_AMDGPU_RELATIVE64")), ("", 4))
        self.assertRegex(listing.stdout, r"amdhsa.printf:(.|\n)*:1:4:lane %d\\n(.|\n)*")
        self.assertIn("hidden_printf_buffer", listing.stdout)


if __name__ == "__main__":
    unittest.main()
