"""No output replaces an input or another output; names stay names; pictures keep their values."""

import os
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

from command import CommandTest, shader

INCLUDE = "#extension GL_GOOGLE_include_directive : require\n#include "
RESULT = "layout(binding = 0) buffer Out { int result; };"
FETCH = "layout(binding = 0) buffer Out { vec4 o; };\nlayout(binding = 1) uniform sampler2D picture;"
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def png(depth, kind, row, width=1, **chunks):
    header = struct.pack(">IIBBBBB", width, 1, depth, kind, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(b"\0" + row), "IEND": b""}
    bodies = [name.encode() + data for name, data in parts.items()]
    framed = [struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)) for body in bodies]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


class Overwriting(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("x.comp", shader(f'{INCLUDE}"x.h"\n{RESULT}', "result = A;"))
        self.write("x.frag", f'#version 450\n{INCLUDE}"x.h"\n{RESULT}\nvoid main() {{ result = A; }}\n')
        self.write("x.vert", "#version 450\nvoid main() {}\n")
        self.write("x.h", "const int A = 1;\n")
        self.write("x.cl", '#define H "x.h"\nconstant\n#include H\nkernel void k(global int *p, int n) { *p = n; }\n')
        self.write("data", bytes(16))
        self.call("compile", "x.comp", "-o", "x.elf")
        self.call("compile", "x.comp", "-o", "x.ir")
        os.symlink("x.comp", "link")
        os.symlink("new", "dangling")

    def assert_harmless(self, cause, line, **options):
        def contents():
            return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

        with self.subTest(line):
            before = contents()
            self.assert_refused(cause, *line.split(), **options)
            self.assertEqual(contents(), before)

    def test_no_output_replaces_an_input(self):
        for line in [
            "compile x.comp -o link",
            "compile x.comp -o x.h",
            "compile x.cl -o x.h",
            "compile x.comp -o new --depfile x.comp",
            "compile x.comp -o new --depfile x.h",
            "compile x.vert --link x.frag -o x.h",
            "report x.comp -o x.h",
            "disasm x.elf -o ./x.elf",
            "opt x.ir -o x.ir",
            "run x.comp --zeros 0:0=4 --dump 0:0=x.comp",
            "run x.comp --zeros 0:0=4 --dump 0:0=new --dump 0:0=x.h",
            "run x.elf --zeros 0:0=4 --dump 0:0=x.elf",
            "run x.comp --buffer 0:0=data --dump 0:0=data",
            "run x.comp --push data --zeros 0:0=4 --dump 0:0=data",
            "run x.cl --group-size 1 --arg zeros=4 --arg bytes=data --dump 0=data",
            "draw x.frag --zeros 0:0=4 -o x.h",
            "draw x.frag --zeros 0:0=4 -o new --dump 0:0=x.frag",
            "draw x.vert x.frag --zeros 0:0=4 --indices data --save depth=data",
        ]:
            self.assert_harmless("both an input and an output", line)
        with open("x.comp") as source:
            self.assert_harmless("both an input and an output", "compile - -o x.comp", stdin=source)
        self.write("out/shaders.jobs", "kept")
        self.assert_harmless("both an input and an output", "trace -o out -- cat out/shaders.jobs")

    def test_no_job_replaces_the_input_of_another(self):
        self.write("late.comp", shader(f'{INCLUDE}"x.comp.s"', ""))
        self.write("x.comp.s", "// included\n")
        self.assert_harmless("both an input and an output", "compile x.comp late.comp -j 1 --out-dir . --emit asm")
        self.write("scale.elf", "scale.spv main 32\n")
        self.assert_harmless("both an input and an output", "compile --jobs scale.elf --out-dir .")

    def test_a_replaced_files_inode_is_free_again(self):
        """The link keeps the old output's inode for the header, as a file system may by itself."""
        self.write("late.cl", '#define NAME "kept.h"\n#include NAME\nkernel void k() {}\n')
        self.write("scale.elf", "// included\n")
        os.link("scale.elf", "kept.h")
        self.call("compile", "scale.spv", "late.cl", "-j", "1", "--out-dir", ".")
        self.assertEqual((self.read("scale.elf")[:4], self.read("kept.h")), (b"\x7fELF", b"// included\n"))

    def test_no_output_replaces_another(self):
        for line in [
            "compile x.comp -o new --depfile ./new",
            "compile x.comp -o new --depfile dangling",
            "compile x.comp -o data --depfile data",
            "run x.comp --zeros 0:0=4 --zeros 0:1=4 --dump 0:0=new --dump 0:1=new",
            "draw x.frag --zeros 0:0=4 -o new --save depth=new",
            "draw x.frag --zeros 0:0=4 -o new --dump 0:0=new",
        ]:
            self.assert_harmless("two outputs", line)
        self.call("compile", "x.comp", "-o", "/dev/null", "--depfile", "/dev/null")


class Names(CommandTest):
    def test_names_that_look_like_options(self):
        self.write("k.cl", "kernel void other(global int *p) { *p = 2; }\n")
        for name in ["@k.cl", "-k.cl", "@dir/k.cl", "=dir/k.cl", "dir/@k.cl"]:
            with self.subTest(name):
                self.write(name, '#include "value.h"\nkernel void wanted(global int *p) { *p = VALUE; }\n')
                self.write(Path(name).with_name("value.h"), "#define VALUE 1\n")
                self.assertEqual(self.call("compile", "--stats", "csv", "--", name).stdout.count(b"wanted"), 1)
        self.write("-", self.read("scale.spv"))
        self.write("list", "- main 32\n")
        self.assertEqual(self.rows("compile", "--jobs", "list", stdin=subprocess.DEVNULL)[0]["wave"], 32)

    def test_make_reads_each_name_of_a_rule_as_a_name(self):
        self.write("Makefile", "include rule\n%::\n\t$(info [$@] from [$?])\nMakefile rule: ;\n")
        for odd in ["n=4", "a;b", "a|b", "50%", "a*", "a?", "[a]", "a b", "a#b", "$(a)b", "a:b", "~", "a&"]:
            with self.subTest(odd):
                source, output = f"{odd}/s.comp", f"out/{odd}"
                self.write(source, shader(f'{INCLUDE}"s.h"', ""))
                self.write(f"{odd}/s.h", "\n")
                self.write(output, "")
                self.call("compile", source, "-o", output, "--depfile", "rule")
                os.utime(output, (1, 1))
                command = ["make", "-rs"] + [output] * ("%" in odd)  # such a target is never the default
                done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]})
                self.assertRegex(done.stdout.replace(output, "OUT", 1).replace(odd, "ODD"),
                                 r"^\[OUT\] from \[\S*ODD/s\.\w+ \S*ODD/s\.\w+\]\n$", done.stderr)
        for name in ["a\nb.comp", "a(b)"]:
            self.write(name, shader("", ""))
            self.assert_refused("make cannot hold", "compile", name, "-o", "new", "--depfile", "rule")
            self.assertFalse(os.path.exists("new"))


class Pictures(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("fetch.comp", shader(FETCH, "o = texelFetch(picture, ivec2(0), LEVEL);"))
        self.call("compile", "fetch.comp", "-DLEVEL=0", "-o", "fetch.elf")

    def texel(self, picture, largest, keys="", code="fetch.elf"):
        self.write("p.png", picture)
        self.call("run", code, "--zeros", "0:0=16", "--image", f"0:1=p.png{keys}", "--dump", "0:0=out",
                  "--dump", "0:1=copy.png")
        return [round(value * largest) for value in struct.unpack("<4f", self.read("out"))]

    def test_texels_arrive_unchanged(self):
        linear = {"gAMA": struct.pack(">I", 100000)}
        wide = struct.pack(">4H", 100, 32853, 50000, 3)
        for picture, largest, expected in [
            (png(8, RGB, bytes([64, 128, 192]), **linear), 255, [64, 128, 192, 255]),
            (png(8, RGBA, bytes([64, 128, 192, 0])), 255, [64, 128, 192, 0]),
            (png(8, GREY_ALPHA, bytes([9, 7]), **linear), 255, [9, 9, 9, 7]),
            (png(2, GREY, b"\x80"), 3, [2, 2, 2, 3]),
            (png(4, PALETTE, b"\x10", **linear, PLTE=bytes(range(6)), tRNS=b"\xff\x07"), 255, [3, 4, 5, 7]),
            (png(16, GREY, wide[:2]), 65535, [100, 100, 100, 65535]),
            (png(16, RGB, wide[:6], **linear), 65535, [100, 32853, 50000, 65535]),
            (png(16, RGBA, wide), 65535, [100, 32853, 50000, 3]),
        ]:
            with self.subTest(expected):
                self.assertEqual(self.texel(picture, largest), expected)
                self.assertEqual(self.texel(self.read("copy.png"), largest), expected)
        self.assertEqual(self.texel(png(16, RGBA, wide), 65535, ",format=r32g32b32a32_sfloat"), [100, 32853, 50000, 3])
        self.assertEqual(self.texel(png(16, RGBA, wide), 255, ",format=r8g8b8a8_unorm"), [0, 128, 195, 0])

    def test_levels_of_16_bits_are_averaged(self):
        self.call("compile", "fetch.comp", "-DLEVEL=1", "-o", "level.elf")
        picture = png(16, GREY, struct.pack(">2H", 255, 1001), width=2)
        self.assertEqual(self.texel(picture, 65535, code="level.elf"), [628, 628, 628, 65535])

    def test_a_damaged_picture_is_refused(self):
        self.write("p.png", png(8, RGB, bytes(3))[:-24])
        self.assert_refused("the picture is cut short", "run", "fetch.elf", "--zeros=0:0=16", "--image=0:1=p.png")


unittest.main()
