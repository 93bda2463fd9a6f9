"""Every subgroup instruction on every kind of data, at both wave sizes, against a model of the wave."""

import functools
import math
import operator
import random
import unittest

from modules import LANES, NUMBERS, evaluate, signed


def operations(kind):
    """Maps a name to its function and identity."""
    if kind == "bool":
        return dict(LogicalAnd=(operator.and_, 1), LogicalOr=(operator.or_, 0), LogicalXor=(operator.xor, 0))
    if kind[0] == "f":
        return dict(FAdd=(operator.add, 0), FMul=(operator.mul, 1), FMin=(min, math.inf), FMax=(max, -math.inf))
    bits = int(kind[1:])
    top, by_sign = 1 << bits, lambda value: signed(value, bits)
    return dict(
        IAdd=(lambda x, y: (x + y) % top, 0),
        IMul=(lambda x, y: x * y % top, 1),
        UMin=(min, top - 1),
        UMax=(max, 0),
        SMin=(functools.partial(min, key=by_sign), top // 2 - 1),
        SMax=(functools.partial(max, key=by_sign), top // 2),
        BitwiseAnd=(operator.and_, top - 1),
        BitwiseOr=(operator.or_, 0),
        BitwiseXor=(operator.xor, 0),
    )


def cases_for(kind, wave):
    """Yields a result type, an instruction, its operands, and a function of the wave's values and the lane."""
    spans = {
        "Reduce %x": lambda lane: slice(0, wave),
        "InclusiveScan %x": lambda lane: slice(0, lane + 1),
        "ExclusiveScan %x": lambda lane: slice(0, lane),
        "ClusteredReduce %x %8_": lambda lane: slice(lane & ~7, (lane | 7) + 1),
    }
    for name, (function, identity) in operations(kind).items():
        for operands, span in spans.items():
            fold = lambda x, lane, f=function, i=identity, s=span: functools.reduce(f, x[s(lane)], i)
            yield kind, name, operands, fold
    sources = {
        ("BroadcastFirst", ""): lambda lane: 0,
        ("Broadcast", "%21_"): lambda lane: 21,
        ("Shuffle", "%other"): lambda lane: lane * 7 % wave,
        ("ShuffleXor", "%17_"): lambda lane: lane ^ 17,
        ("ShuffleXor", "%other"): lambda lane: lane ^ lane * 7 % wave,
        ("ShuffleUp", "%3_"): lambda lane: lane - 3,
        ("ShuffleDown", "%3_"): lambda lane: lane + 3,
        ("RotateKHR", "%5_"): lambda lane: (lane + 5) % wave,
        ("RotateKHR", "%5_ %8_"): lambda lane: lane & ~7 | (lane + 5) % 8,
        ("QuadBroadcast", "%2_"): lambda lane: lane & ~3 | 2,
        ("QuadSwap", "%1_"): lambda lane: lane ^ 2,
    }
    for (name, operands), source in sources.items():
        yield kind, name, "%x " + operands, lambda x, lane, s=source: x[s(lane)] if 0 <= s(lane) < wave else None
    yield "bool", "AllEqual", "%x", lambda x, lane: len(set(x)) == 1
    if kind == "bool":
        yield kind, "Elect", "", lambda x, lane: lane == 0
        yield kind, "All", "%x", lambda x, lane: all(x)
        yield kind, "Any", "%x", lambda x, lane: any(x)


def values_of(kind):
    """A workgroup of different values, then one of equal ones. Floats are such that any order gives one result."""
    generator = random.Random(3)
    if kind == "bool":
        return [generator.getrandbits(1) for _ in range(LANES)] + [1] * LANES
    if kind[0] == "f":
        return [generator.choice((1, -1)) * {3: 2, 9: 0.5}.get(lane % 16, 1) for lane in range(LANES)] + [1] * LANES
    return [generator.getrandbits(int(kind[1:])) | 1 for _ in range(LANES)] + [3] * LANES


class Subgroups(unittest.TestCase):
    def test_each_type(self):
        for kind in ["bool", *NUMBERS]:
            for wave in (32, 64):
                cases, values = list(cases_for(kind, wave)), values_of(kind)
                code = [(to, f"%r = OpGroupNonUniform{name} %{to} %3_ {rest}") for to, name, rest, _ in cases]
                rows = [(value, index * 7 % wave) for index, value in enumerate(values)]
                results = evaluate(dict(x=kind, other="u32"), code, rows, wave)
                for (_, name, rest, function), column in zip(cases, results):
                    with self.subTest(f"{name} {rest} on {kind}, wave{wave}"):
                        for index, result in enumerate(column):
                            lane = index % wave
                            expected = function(values[index - lane :][:wave], lane)
                            if expected is not None:
                                self.assertEqual(result, expected, f"lane {lane}")


if __name__ == "__main__":
    unittest.main()
