#!/usr/bin/env python3
"""Every float function of OpenCL.std, for half, float and double, against the host's libm in long double.

Operands are the special values, where OpenCL prescribes results, then hard cases, then random bits, which cover every
exponent, and the ranges that matter most. SAMPLES in the environment says how many, and prints each largest error.
"""

import ctypes
import itertools
import math
import os
import random
import re
import struct
import subprocess
import unittest
from pathlib import Path

from launch import HERE, buffer, build, run, write

SOURCES = Path(__file__).parent
SAMPLES = int(os.environ.get("SAMPLES", "1024")) // 64 * 64

# The host's name, the struct module's letter, digits, and the first power of two that is too large.
TYPES = dict(half=("_Float16", "e", 11, 16), float=("float", "f", 24, 128), double=("double", "d", 53, 1024))

# A bound is in units in the last place: one for all types, or one for each, with None for a type that is left out.
BOUNDS = {
    (2, 4, 4): "acos acosh asin asinh cos cosh sin sinh",
    (2, 5, 5): "atan atanh tan tanh",
    (2, 3, 3): "exp exp2 exp10 expm1 log log2 log10",
    (4, 16, 16): "erf erfc tgamma",
    2: "cbrt log1p",
    0: "ceil fabs floor logb rint round trunc",
}
BINARY_BOUNDS = {(2, 6, 6): "atan2", (2, 4, 4): "hypot", (4, 16, 16): "pow", 0: "copysign fmod remainder"}

# The functions that have a half_ and a native_ form, for float only.
REDUCED = {name + "({0})": name + "l({0})" for name in "cos exp exp2 exp10 log log2 log10 sin sqrt tan".split()}
REDUCED |= {"divide({0}, {1})": "{0} / {1}", "powr({0}, {1})": "power_of_positive({0}, {1})"}
REDUCED |= {"recip({0})": "1 / {0}", "rsqrt({0})": "1 / sqrtl({0})"}

# u and v are x and y brought between 0.5 and 1.5, k is an integer, and t and n are for second results.
VARIABLES = "u = (T)(fmin(fabs(x), 1) + (T)0.5), v = (T)(fmin(fabs(y), 1) + (T)0.5), t; int n"

# An expression; the same in C; the bound.
CASES = [(f"{name}(x)", f"{name}l(x)", bound) for bound, names in BOUNDS.items() for name in names.split()]
CASES += [(f"{name}(x, y)", f"{name}l(x, y)", bound) for bound, row in BINARY_BOUNDS.items() for name in row.split()]
CASES += [(f"{name}pi(x)", f"{name}l(x) / M_PIl", (2, 5, 5)) for name in ("asin", "acos", "atan")]
for text, exact in REDUCED.items():
    CASES += [(f"half_{text}".format("x", "y"), exact.format("x", "y"), (None, 8192, None))]
    CASES += [(f"native_{text} + 4".format("u", "v"), f"{exact} + 4".format("u", "v"), (None, 64, None))]
CASES += [
    ("x / y", "(T)x / (T)y", (1, 2.5, 0)),
    ("1 / x", "1 / (T)x", (1, 2.5, 0)),
    ("0x1p-1023 * (1 + fabs(y)) / x", "0x1p-1023 * (1 + fabs(y)) / (T)x", (None, None, 0)),
    ("sqrt(x)", "sqrt(x)", (1.5, 3, 0)),
    ("rsqrt(x)", "1 / sqrtl(x)", (1, 2, 2)),
    ("atan2pi(x, y)", "atan2l(x, y) / M_PIl", (2, 6, 6)),
    ("sinpi(x)", "half_turns(x, 0)", (2, 4, 4)),
    ("cospi(x)", "half_turns(x, 0.5)", (2, 4, 4)),
    ("tanpi(x)", "half_turns(x, 0) / half_turns(x, 0.5)", (2, 6, 6)),
    ("sincos(x, &t)", "sinl(x)", (2, 4, 4)),
    ("(sincos(x, &t), t)", "cosl(x)", (2, 4, 4)),
    ("powr(x, y)", "power_of_positive(x, y)", (4, 16, 16)),
    ("pown(x, k)", "powl(x, k)", (4, 16, 16)),
    ("rootn(x, k)", "root(x, k)", (4, 16, 16)),
    # OpenCL sets no bound. Near its zeros, ours is on the absolute error.
    ("lgamma(x) + copysign((T)1, lgamma(x) + (T)0.5)", "lgammal(x) + copysignl(1, lgammal(x) + 0.5)", 8),
    ("(lgamma_r(x, &n), n)", "x != x ? 1 : x <= 0 && x == floorl(x) ? 0 : (lgammal(x), signgam)", 0),
    ("remquo(x, y, &n)", "remainderl(x, y)", 0),
    ("(remquo(x, y, &n), n)", "quotient_bits(x, y)", 0),
    ("fract(x, &t)", "fraction(x)", 0),
    ("(fract(x, &t), t)", "floorl(x)", 0),
    ("modf(x, &t)", "modfl(x, &t)", 0),
    ("(modf(x, &t), t)", "truncl(x)", 0),
    ("frexp(x, &n)", "frexpl(x, &n)", 0),
    ("(frexp(x, &n), n)", "(frexpl(x, &n), n)", 0),
    ("ilogb(x)", "x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX", 0),
    ("ldexp(x, k)", "ldexpl(x, k)", 0),
    ("nextafter(x, y)", "neighbour(x, y)", 0),
    ("nan((Bits)k)", "NAN", 0),
    ("fdim(x, y)", "fdim(x, y)", 0),
    ("fma(x, y, u)", "fma(x, y, u)", 0),
    ("mad(u, v, u)", "u * v + u", 1),
    # Either zero may be the larger.
    ("fmax(x, y) + 0", "fmaxl(x, y) + 0", 0),
    ("fmin(x, y) + 0", "fminl(x, y) + 0", 0),
    ("maxmag(x, y) + 0", "(fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y)) + 0", 0),
    ("minmag(x, y) + 0", "(fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y)) + 0", 0),
    ("max(u, v) - min(u, v)", "fabsl(u - v)", 0),
    ("clamp(x, -u, v)", "fminl(fmaxl(x, -u), v)", 0),
    ("degrees(x)", "x * 180 / M_PIl", 2),
    ("radians(x)", "x * M_PIl / 180", 2),
    ("step(x, y)", "!(y < x)", 0),
    ("sign(x)", "x != x ? 0 : x == 0 ? x : copysignl(1, x)", 0),
    # These three have bounds on the absolute error.
    ("mix(u, v, (T)0.25)", "u + (v - u) / 4", 2),
    ("smoothstep((T)0.75, (T)1.25, u) + 1", "(t = fminl(fmaxl(2 * u - 1.5, 0), 1), t * t * (3 - 2 * t) + 1)", 4),
    ("cross((T3)(u, v, 1), (T3)(v, 1, u)).z + 4", "u - v * v + 4", 2),
    ("length((T2)(x, y))", "sqrtl(x * x + y * y)", 3.75),
    ("distance((T2)(x, u), (T2)(y, v))", "sqrtl((x - y) * (x - y) + (u - v) * (u - v))", 6.5),
    ("normalize((T2)(x, y)).x", "direction(x, y)", 4),
    ("fast_length((T2)(u, v))", "hypotl(u, v)", (None, 8193, None)),
    ("fast_distance((T2)(u, v), (T2)2)", "hypotl(u - 2, v - 2)", (None, 8193, None)),
    ("fast_normalize((T2)(u, v)).x", "direction(u, v)", (None, 8193, None)),
]

# The nearest to a quarter turn of all floats, of all doubles, and of small ones; the ends of ranges.
EDGES = [float.fromhex(x) for x in ("0x1.f37c8ap+95", "0x1.47d0fep+34", "0x1.f9cbe2p+7", "0x1.628d4cp+40")]
EDGES += [6381956970095103 * 2.0**797, float.fromhex("0x1.6c6cbc45dc8dep+5"), 2.0**14, 2.0**30]
EDGES += [88.7, 89.4, -103.9, 35.04, 709.78, 710.4, -745.1, 171.6, -178.3, 27.2, 1.5, -2.5, -1e-20]
EDGES += [2.0**n * (1 + step * 2.0**-53) for n in (0, 1, 2) for step in (-3, -1, 2, 6)]  # roots that are nearly halfway
POWERS = [(1.41, 2040.5), (0.708, 2040.5), (1 + 2.0**-52, 2.0**61), (-1.1, 7001.0), (1.41, 255.5), (0.708, 255.5)]
INTEGERS = [0, 1, -1, 2, -2, 3, -3, 5, -20, 100, -701, 2**31 - 1, -(2**31)]


def operands(letter, digits, top):
    generator = random.Random(1)

    def rounded(x):
        return math.nan if math.isnan(x) else struct.unpack(letter, struct.pack(letter, max(-most, min(x, most))))[0]

    def any_bits():
        return struct.unpack(letter, generator.randbytes(struct.calcsize(letter)))[0]

    def moderate():
        reach = generator.choice([1, 1, 4, 25, 110, 180, 750, 2e4, 3e9])
        return generator.choice([0, 0, 1]) + generator.uniform(-reach, reach) * generator.choice([1, 1, 1, 1e-3, 1e-7])

    most = math.ldexp(1 - 2.0**-digits, top)
    specials = [0.0, 1.0, 0.5, 2.0, 3.0, 2.0 ** (3 - top - digits), 2.0 ** (2 - top), most, rounded(math.pi), math.inf]
    pairs = [(x, 1.0) for x in EDGES] + POWERS
    while len(pairs) < SAMPLES:
        pairs += [(any_bits(), any_bits()), (moderate(), moderate()), (moderate(), moderate())]
    pairs = [tuple(map(rounded, pair)) for pair in pairs]
    return [*itertools.product([*specials, *(-x for x in specials), math.nan], repeat=2), *pairs][:SAMPLES]


def references(name, cases):
    """A library whose function kN fills in the errors of case N."""
    host, _, digits, top = TYPES[name]
    source = f'#include "{SOURCES / "exact.c"}"\n' + "".join(
        f"""void k{n}(double *errors, const double *found, const double *in)
        {{
            for (int i = 0; i < {SAMPLES}; i++) {{
                long double x = in[3 * i], y = in[3 * i + 1], {VARIABLES}, k = in[3 * i + 2];
                errors[i] = ulps(found[i], {exact}, {"x == 0 || isinf(x) || x == 1" if "(x" in text else 0});
            }}
        }}\n"""
        for n, (text, exact, _) in enumerate(cases)
    )
    options = [f"-DT={host}", f"-DDIGITS={digits}", f"-DTOP_EXPONENT={top}", "-shared", "-fPIC", "-lm"]
    subprocess.run(["cc", write("reference.c", source), *options, "-o", HERE / f"{name}.so"], check=True)
    return ctypes.CDLL(HERE / f"{name}.so")


def kernels(name, cases):
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    typedef {name} T; typedef {name}2 T2; typedef {name}3 T3;
    typedef {dict(half="ushort", float="uint", double="ulong")[name]} Bits;\n"""
    variables = VARIABLES.replace(", 1)", ", (T)1)")
    source += "".join(
        f"""kernel void k{n}(global double *out, global double *in)
        {{
            size_t i = get_global_id(0);
            T x = in[3 * i], y = in[3 * i + 1], {variables}, k = in[3 * i + 2];
            out[i] = {case[0]};
        }}\n"""
        for n, case in enumerate(cases)
    )
    return build(name, source)


class Math(unittest.TestCase):
    def check_bounds(self, name):
        index = list(TYPES).index(name)
        cases = [(text, exact, bound[index] if isinstance(bound, tuple) else bound) for text, exact, bound in CASES]
        cases = [case for case in cases if case[2] is not None]
        module, library = kernels(name, cases), references(name, cases)
        rows = [(*pair, k) for pair, k in zip(operands(*TYPES[name][1:]), itertools.cycle(INTEGERS))]
        arguments = [buffer("d", [0] * SAMPLES), buffer("d", itertools.chain(*rows))]
        given, errors = struct.pack(f"{3 * SAMPLES}d", *arguments[1][1]), (ctypes.c_double * SAMPLES)()
        for n, (text, _, bound) in enumerate(cases):
            with self.subTest(text):
                options = ["--target", ("gfx1030", "gfx1100", "gfx1201")[(n + index) % 3]]
                found = run(module, f"k{n}", arguments, 64, SAMPLES // 64, 32 << n % 2, options)[0]
                library[f"k{n}"](errors, struct.pack(f"{SAMPLES}d", *found), given)
                worst = max(range(SAMPLES), key=errors.__getitem__)
                if "SAMPLES" in os.environ:
                    print(f"{name:6} {text:48} {errors[worst]:6.2f} of {bound}")
                self.assertLessEqual(errors[worst], bound, f"{rows[worst]} gives {found[worst]}")

    def test_half(self):
        self.check_bounds("half")

    def test_float(self):
        self.check_bounds("float")

    def test_double(self):
        self.check_bounds("double")

    def test_no_function_is_left_out(self):
        table = (SOURCES.parents[1] / "src/spirv/kernel/std.def").read_text().split("-- Integers --")[0]
        names = set(re.findall(r"^[A-Z]+\(\w+, (\w+),", table, re.M))
        self.assertGreater(len(names), 100)
        self.assertEqual(names - set(re.findall(r"\w+", " ".join(case[0] for case in CASES))), set())

    def test_constant_angles(self):
        angles = [1e22, 6381956970095103 * 2.0**797, 5.0]
        body = "".join(f"o[{i}] = cos({angle!r});" for i, angle in enumerate(angles))
        [found] = run(build("angles", f"kernel void k(global double *o) {{ {body} }}"), "k", [buffer("d", angles)])
        for angle, value in zip(angles, found):
            self.assertAlmostEqual(value / math.cos(angle), 1, 14)


if __name__ == "__main__":
    unittest.main()
