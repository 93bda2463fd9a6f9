"""GLSL, HLSL and SPIR-V assembly as input."""

import os
import subprocess
import unittest

from command import CommandTest, shader

RESULT = "layout(binding = 0) buffer Out { int result; };"
INCLUDER = shader(f'#extension GL_GOOGLE_include_directive : require\n#include "a b.h"\n{RESULT}', "result = A + B;")
HLSL = "RWStructuredBuffer<int> result;\n[numthreads(1, 1, 1)] void start() { result[0] = 17; }\n"


class Source(CommandTest):
    def result_of(self, *words, **options):
        return int(self.output("run", *words, "--zeros", "0:0=4", "--show", "0:0=i32", **options).split()[-1])

    def test_the_language_comes_from_the_name_or_the_content(self):
        glsl = shader(RESULT, "result = 17;")
        self.write("x.comp", glsl)
        subprocess.run(["glslangValidator", "--quiet", "-V", "x.comp", "-o", "binary"], check=True)
        assembly = subprocess.check_output(["spirv-dis", "binary"])
        for name, content, *words in [
            ("LOUD.COMP", glsl),
            ("x.comp.glsl", glsl),
            ("no extension; $(touch oops)", glsl),
            ("windows.comp", "\ufeff" + glsl.replace("\n", "\r\n")),
            ("x.HLSL", HLSL, "--entry", "start"),
            ("hlsl.txt", HLSL, "--entry", "start"),
            ("x.spvasm", assembly),
            ("misnamed.comp", self.read("binary")),
        ]:
            with self.subTest(name):
                self.write(name, content)
                self.assertEqual(self.result_of(name, *words), 17)
        self.assertEqual(self.result_of("-", input=assembly), 17)
        self.assertFalse(os.path.exists("oops"))

    def test_includes_macros_and_the_depfile(self):
        self.write("headers/a b.h", "#define A 40\n")
        for mark in ["", "\ufeff"]:
            self.write("my #1.comp", mark + INCLUDER)
            self.assertEqual(self.result_of("my #1.comp", "-I", "headers", "-DB=2"), 42)
            self.call("compile", "my #1.comp", "-Iheaders", "-D", "B=2", "-o", "my out", "--depfile", "d")
            self.assertEqual(self.read("d"), b"my\\ out: my\\ \\#1.comp headers/a\\ b.h\n")

    def test_errors_name_the_file_and_line_and_leave_nothing(self):
        os.mkdir("temporary")
        variables = os.environ | {"TMPDIR": os.path.abspath("temporary")}
        self.write("bad.comp", "\ufeff" + shader("", "undeclared = 1;"))
        self.write("bad.spvasm", "OpCapability Shader\nOpNonsense\n")
        self.assert_refused("bad.comp:4: 'undeclared'", "compile", "bad.comp", env=variables)
        self.assert_refused("bad.spvasm:2:", "compile", "bad.spvasm", env=variables)
        self.assertEqual(os.listdir("temporary"), [])

    def test_a_missing_translator_is_named(self):
        self.write("x.comp", shader("", ""))
        self.assert_refused("glslang-tools", "compile", "x.comp", env={"PATH": os.getcwd()})

    def test_utf16_is_refused_by_name(self):
        self.write("x.comp", shader("", "").encode("utf-16"))
        self.assert_refused("not UTF-8", "compile", "x.comp")


unittest.main()
