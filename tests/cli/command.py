"""Runs the command, which $WAVESMITH names, in a fresh folder for each test."""

import functools
import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

WAVESMITH = Path(os.environ["WAVESMITH"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const int factor = 2;
layout(binding = 0) readonly buffer In { int source[]; };
layout(binding = 1) buffer Out { int result[]; };
void main() { result[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x] * factor; }
"""


def shader(declarations, body, size=1):
    return f"#version 450\nlayout(local_size_x = {size}) in;\n{declarations}\nvoid main() {{ {body} }}\n"


@functools.cache
def spirv(source):
    with tempfile.NamedTemporaryFile() as module:
        command = ["glslangValidator", "--quiet", "-V", "--stdin", "-S", "comp", "-o", module.name]
        subprocess.run(command, input=source, text=True, check=True)
        return Path(module.name).read_bytes()


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def place_of(mark, source, file="a.comp"):
    return f"{file}:{1 + source[:source.index('// ' + mark)].count(chr(10))}"


def rows_under(heading, text):
    """Of a table that `explain` prints."""
    return re.search(rf"^{heading}.*\n.*\n((?:  .*\n)*)", text, re.M)[1].splitlines()


def bugs_in(errors):
    """Each finding's kind, and the comments of the lines that it quotes."""
    findings = re.findall(r"(?m)^([a-z-]+): .*\n((?:  .*\n)+)", errors)
    return [(kind, *re.findall(r"(?m)// (\w+)$", sides)) for kind, sides in findings]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        self.write("scale.spv", spirv(SCALE))

    def write(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return Path(name).read_bytes()

    def call(self, *words, status=0, **options):
        done = subprocess.run([WAVESMITH, *words], capture_output=True, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        self.assertNotIn(b"Sanitizer", done.stderr)  # it too exits with 1
        self.assertNotIn(b"runtime error", done.stderr)
        return done

    def output(self, *words, **options):
        return self.call(*words, **options).stdout.decode()

    def rows(self, *words, **options):
        return [json.loads(line) for line in self.output(*words, "--stats", "json", **options).splitlines()]

    def assert_refused(self, cause, *words, status=1, **options):
        self.assertIn(cause, self.call(*words, status=status, **options).stderr.decode())
