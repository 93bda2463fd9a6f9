"""Graphs of every shape, small enough to nest and large enough to be read flat."""

import re
import unittest

from graphs import SHAPES, assembly, evaluate, make_graph
from launch import buffer, run, wavesmith, write

LANES = 40


def module(shape, blocks):
    return write("graph.spvasm", assembly(make_graph(shape, blocks)))


def ir_of(shape, blocks):
    result = wavesmith("compile", module(shape, blocks), "--emit", "ir", "-o", "-")
    assert result.returncode == 0, result.stderr
    return result.stdout


class Graphs(unittest.TestCase):
    def test_results(self):
        for shape in SHAPES:
            for blocks, wave in ((30, 64), (500, 32)):
                with self.subTest(shape=shape, blocks=blocks):
                    graph = make_graph(shape, blocks)
                    [found] = run(module(shape, blocks), "main", [buffer("I", [0] * LANES)], LANES, wave=wave)
                    self.assertEqual(found, [evaluate(graph, lane) for lane in range(LANES)])

    def test_only_irreducible_loops_carry_a_label(self):
        def loop_phis(shape):
            return {text.count("phi") for text in re.findall(r"loop\b.*\n((?:.* = phi.*\n)+)", ir_of(shape, 301))}

        self.assertEqual(loop_phis("loops"), {2})
        self.assertEqual(loop_phis("irreducible loops"), {3})

    def test_long_chains_do_not_nest(self):
        for shape in ("diamonds", "early returns", "else-if chain", "switch", "irreducible loops", "ladder"):
            with self.subTest(shape=shape):
                depth = max(len(line) - len(line.lstrip()) for line in ir_of(shape, 600).splitlines()) // 4
                self.assertLess(depth, 32)


if __name__ == "__main__":
    unittest.main()
