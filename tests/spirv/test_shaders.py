"""Runs each shader in shaders/ at both wave sizes, on each generation. Its comments say what to bind and expect:

    buffer SLOT TYPE VALUES    SLOT is SET:BINDING[:INDEX] or push; further lines for a slot append to it
    expect SLOT TYPE VALUES    further lines continue; a slot with no buffer line starts as zeros
    options WORDS              for the command

VALUES is a Python expression, which may use math's names and `wave`. Floats may be off by 1e-5 of their size.
"""

import collections
import itertools
import math
import re
import unittest
from pathlib import Path

from modules import assemble, compile_glsl, pack, run, unpack

TARGETS = ("gfx1030", "gfx1100", "gfx1151", "gfx1201")


def directives(source, name, wave):
    for slot, kind, values in re.findall(rf"^(?://|;) {name} (\S+) (\w+) (.*)", source, re.MULTILINE):
        yield slot, kind, list(eval(values, vars(math) | dict(wave=wave)))


class Shaders(unittest.TestCase):
    def check(self, source, module, wave, target):
        buffers, sizes = collections.defaultdict(bytes), collections.Counter()
        for slot, kind, values in directives(source, "buffer", wave):
            buffers[slot] += pack(kind, values)
        expectations = list(directives(source, "expect", wave))
        self.assertTrue(expectations)
        for slot, kind, values in expectations:
            sizes[slot] += len(pack(kind, values))
            buffers[slot] = buffers[slot].ljust(sizes[slot], b"\0")

        options = " ".join(re.findall(r"^(?://|;) options (.*)", source, re.MULTILINE)).split()
        results = run(module, buffers, wave, ["--target", target, *options])
        for slot, kind, expected in expectations:
            size = len(pack(kind, expected))
            found, results[slot] = unpack(kind, results[slot][:size]), results[slot][size:]
            if kind[0] == "f":
                found = [y if math.isclose(x, y, rel_tol=1e-5, abs_tol=1e-6) else x for x, y in zip(found, expected)]
            self.assertEqual(found, expected, f"{slot} on {target}, wave{wave}")

    def test_each(self):
        for path in sorted(Path(__file__).with_name("shaders").iterdir()):
            with self.subTest(path.name):
                source = path.read_text()
                module = compile_glsl(source) if path.suffix == ".comp" else assemble(source)
                for wave, target in itertools.product((32, 64), TARGETS):
                    self.check(source, module, wave, target)


if __name__ == "__main__":
    unittest.main()
