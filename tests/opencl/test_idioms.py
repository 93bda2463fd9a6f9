"""idioms.cl, from -O0 and -O2 and at both wave sizes, against the same C on the host."""

import os
import re
import unittest
from pathlib import Path

from gotos import check_batch
from launch import HERE


class Idioms(unittest.TestCase):
    def test_against_the_host(self):
        text = Path(__file__).with_name("idioms.cl").read_text()
        names = re.findall(r"^IDIOM\((\w+)\)", text, re.MULTILINE)
        self.assertEqual(check_batch(Path(os.environ["WAVESMITH"]).parent, HERE, text, names), [])


if __name__ == "__main__":
    unittest.main()
