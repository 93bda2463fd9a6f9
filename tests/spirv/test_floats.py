"""Float instructions and GLSL.std.450 against the host's libm, within the errors that Vulkan allows."""

import math
import random
import unittest

from modules import evaluate, pack, signed, unpack

MANTISSA_BITS = dict(f16=10, f32=23, f64=52)
SMALLEST_EXPONENT = dict(f16=-14, f32=-126, f64=-1022)
COUNT = 256


def rounded(kind, value):
    try:
        return unpack(kind, pack(kind, [value]))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def ulp(kind, value):
    exponent = max(math.frexp(value)[1] - 1, SMALLEST_EXPONENT[kind]) if value else SMALLEST_EXPONENT[kind]
    return 2.0 ** (exponent - MANTISSA_BITS[kind])


def uniform(low, high):
    return lambda generator: generator.uniform(low, high)


def spread(low, high, signs=(1,)):
    """Even over the exponents."""
    return lambda generator: generator.choice(signs) * 2 ** generator.uniform(low, high)


def sign(x):
    return (x > 0) - (x < 0)


def smooth_step(low, high, x):
    t = min(max((x - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def functions(kind):
    """Yields an instruction, its reference, its operands' ranges, and its allowed error in ULPs and absolutely.

    Where Vulkan inherits a precision from a formula, the figure is that formula's on the given range.
    """
    half = kind == "f16"
    reach = 6 if half else 40
    any_size, positive, small = spread(-reach, reach, (1, -1)), spread(-reach, reach), uniform(-4, 4)
    unit = 2.0 ** -MANTISSA_BITS[kind]
    coarse = 2.0**29 if kind == "f64" else 1  # Vulkan asks only single precision of a double
    yield "OpFAdd", lambda x, y: x + y, [any_size] * 2, 0.5, 0
    yield "OpFSub", lambda x, y: x - y, [any_size] * 2, 0.5, 0
    yield "OpFMul", lambda x, y: x * y, [any_size] * 2, 0.5, 0
    yield "OpFDiv", lambda x, y: x / y, [any_size] * 2, 2.5 * coarse, 0
    yield "OpFNegate", lambda x: -x, [any_size], 0, 0
    whole = lambda generator: generator.randrange(-40, 40) + 0.25
    divisor = lambda generator: generator.choice((-3, -2, 1.5, 7))
    yield "OpFMod", lambda x, y: x % y, [whole, divisor], 0, 0
    yield "OpFRem", math.fmod, [whole, divisor], 0, 0
    halves = lambda generator: generator.randrange(-40, 40) / 4
    exact = dict(RoundEven=round, Trunc=math.trunc, Floor=math.floor, Ceil=math.ceil, FAbs=abs, FSign=sign)
    yield from ((name, function, [halves], 0, 0) for name, function in exact.items())
    yield "Fract", lambda x: x % 1, [halves], 0, 0
    yield "FMin", min, [small] * 2, 0, 0
    yield "FMax", max, [small] * 2, 0, 0
    yield "FClamp", lambda *three: sorted(three)[1], [small, uniform(-2, 0), uniform(0, 2)], 0, 0
    yield "Step", lambda edge, x: x >= edge, [halves] * 2, 0, 0
    yield "Fma", lambda x, y, z: x * y + z, [small] * 3, 1, 8 * unit
    yield "FMix", lambda x, y, a: x * (1 - a) + y * a, [small, small, uniform(0, 1)], 1, 8 * unit
    yield "SmoothStep", smooth_step, [uniform(-3, -1), uniform(1, 3), small], 0, 8 * unit * coarse
    yield "Sqrt", math.sqrt, [positive], 3 * coarse, 0
    yield "InverseSqrt", lambda x: 1 / math.sqrt(x), [positive], 2 * coarse, 0
    if kind == "f64":
        return
    yield "Radians", math.radians, [small], 2, 0
    yield "Degrees", math.degrees, [small], 2, 0
    angle, inverse_ulps = uniform(-math.pi, math.pi), 5 if half else 4096
    yield "Sin", math.sin, [angle], 0, 2**-7 if half else 2**-11
    yield "Cos", math.cos, [angle], 0, 2**-7 if half else 2**-11
    yield "Tan", math.tan, [uniform(-1, 1)], 0, 2**-5 if half else 2**-9
    for sine in (uniform(-1, 1), spread(-12, 0, (1, -1))):
        yield "Asin", math.asin, [sine], inverse_ulps, 0
        yield "Acos", math.acos, [sine], inverse_ulps, 0
    yield "Atan", math.atan, [any_size], inverse_ulps, 0
    yield "Atan2", math.atan2, [any_size] * 2, inverse_ulps, 0
    yield "Atan2", math.atan2, [spread(10, 15.9) if half else spread(120, 127.9)] * 2, inverse_ulps, 0
    yield "Exp", math.exp, [small], 9 if half else 11, 0
    yield "Exp2", lambda x: 2**x, [small], 3, 0
    yield "Log", math.log, [positive], 3, 2**-7 if half else 2**-21
    yield "Log2", math.log2, [positive], 3, 2**-7 if half else 2**-21
    yield "Pow", math.pow, [uniform(0.25, 4), uniform(-2, 2)], 16, 0
    yield "Sinh", math.sinh, [small], 11, 4 * unit
    yield "Cosh", math.cosh, [small], 11, 0
    yield "Tanh", math.tanh, [spread(-8, 12, (1, -1))], 0, 4 * unit
    yield "Asinh", math.asinh, [uniform(-100, 100)], 4, 8 * unit
    yield "Acosh", math.acosh, [uniform(1.25, 100)], 4, 8 * unit
    yield "Atanh", math.atanh, [uniform(-0.9, 0.9)], 4, 8 * unit


def instruction(name, kind, operands):
    operation = f"{name} %{kind}" if name.startswith("Op") else f"OpExtInst %{kind} %glsl {name}"
    return f"%r = {operation} {operands}"


class Floats(unittest.TestCase):
    def test_precision(self):
        for kind in MANTISSA_BITS:
            generator = random.Random(1)
            table, columns, cases = list(functions(kind)), {}, []
            for index, (name, _, ranges, _, _) in enumerate(table):
                names = [f"x{index}_{number}" for number in range(len(ranges))]
                for operand, draw in zip(names, ranges):
                    columns[operand] = [rounded(kind, draw(generator)) for _ in range(COUNT)]
                cases.append((kind, instruction(name, kind, " ".join("%" + operand for operand in names))))
            results = evaluate(dict.fromkeys(columns, kind), cases, list(zip(*columns.values())))
            for index, (name, function, ranges, ulps, absolute) in enumerate(table):
                with self.subTest(f"{name} on {kind}"):
                    rows = zip(*(columns[f"x{index}_{number}"] for number in range(len(ranges))))
                    for row, result in zip(rows, results[index]):
                        expected = function(*row)
                        self.assertLessEqual(abs(result - expected), max(ulps * ulp(kind, expected), absolute), row)

    def check(self, operands, cases, rows, modes=""):
        """Each case has a result type, assembly, and a function that gives the exact result or None."""
        results = evaluate(operands, [case[:2] for case in cases], rows, modes=modes)
        for (_, code, function), column in zip(cases, results):
            with self.subTest(code):
                for row, result in zip(rows, column):
                    expected = function(*row)
                    if expected is not None:
                        self.assertEqual(repr(result), repr(type(result)(expected)), row)

    def test_special_values(self):
        values = [0.0, -0.0, 1.0, -2.5, math.inf, -math.inf, math.nan, 7.0]
        orders = dict(Equal=float.__eq__, NotEqual=float.__ne__, LessThan=float.__lt__, LessThanEqual=float.__le__)
        orders |= dict(GreaterThan=float.__gt__, GreaterThanEqual=float.__ge__)
        unordered = lambda x, y: math.isnan(x) or math.isnan(y)
        for kind in MANTISSA_BITS:
            cases = [
                ("bool", "%r = OpIsNan %bool %x", lambda x, y: math.isnan(x)),
                ("bool", "%r = OpIsInf %bool %x", lambda x, y: math.isinf(x)),
                ("bool", "%r = OpFUnordNotEqual %bool %x %x", lambda x, y: math.isnan(x)),
                (kind, instruction("NMin", kind, "%x %y"), lambda x, y: y if math.isnan(x) else None),
                (kind, instruction("NMax", kind, "%x %y"), lambda x, y: x if math.isnan(y) else None),
            ]
            for name, order in orders.items():
                for prefix, on_nan in dict(Ord=False, Unord=True).items():
                    compare = lambda x, y, order=order, on_nan=on_nan: on_nan if unordered(x, y) else order(x, y)
                    cases.append(("bool", f"%r = OpF{prefix}{name} %bool %x %y", compare))
            for member in (0, 1):
                code = f"%t0 = OpExtInst %{kind}_pair %glsl ModfStruct %x; %r = OpCompositeExtract %{kind} %t0 {member}"
                cases.append((kind, code, lambda x, y, member=member: math.modf(x)[member]))
            self.check(dict(x=kind, y=kind), cases, [(x, y) for x in values for y in values])

    def test_no_rewrite_hides_a_nan_from_its_test(self):
        sources = [
            "%t1 = OpBitcast %f32 %0_; %t0 = OpFMul %f32 %x %t1",
            "%t0 = OpFSub %f32 %x %x",
            "%t1 = OpBitcast %f32 %0_; %t0 = OpExtInst %f32 %glsl Fma %x %t1 %t1",
        ]
        for test in ("OpIsNan %bool %t0", "OpFUnordNotEqual %bool %t0 %t0"):
            cases = [("bool", f"{source}; %r = {test}", lambda x: not math.isfinite(x)) for source in sources]
            self.check(dict(x="f32"), cases, [(1.0,), (math.inf,), (math.nan,)])

    def test_conversions(self):
        generator = random.Random(2)
        for kind in MANTISSA_BITS:
            cases = []
            for other in MANTISSA_BITS.keys() - {kind}:
                cases.append((other, f"%r = OpFConvert %{other} %x", lambda x, *_, other=other: rounded(other, x)))
            for index, bits in enumerate((8, 16, 32, 64), 1):
                to_unsigned = lambda x, *_, bits=bits: int(x) if -1 < x < 1 << bits else None
                to_signed = lambda x, *_, bits=bits: int(x) % (1 << bits) if abs(x) < 1 << bits - 1 else None
                cases.append((f"u{bits}", f"%r = OpConvertFToU %u{bits} %x", to_unsigned))
                cases.append((f"u{bits}", f"%r = OpConvertFToS %u{bits} %x", to_signed))
                from_unsigned = lambda *row, i=index: rounded(kind, float(row[i]))
                cases.append((kind, f"%r = OpConvertUToF %{kind} %n{bits}", from_unsigned))
                from_signed = lambda *row, i=index, bits=bits: rounded(kind, float(signed(row[i], bits)))
                cases.append((kind, f"%r = OpConvertSToF %{kind} %n{bits}", from_signed))
            number = spread(-4, 15 if kind == "f16" else 64, (1, -1))
            integer = lambda bits: generator.getrandbits(min(bits, 50)) << generator.randrange(bits) & (1 << bits) - 1
            rows = [(rounded(kind, number(generator)), *map(integer, (8, 16, 32, 64))) for _ in range(COUNT)]
            self.check(dict(x=kind, n8="u8", n16="u16", n32="u32", n64="u64"), cases, rows)

    def test_quantising_flushes_small_numbers(self):
        quantised = lambda x: rounded("f16", x) if abs(x) >= 2**-14 else math.copysign(0, x)
        values = [0.0, -1e-5, 2**-14, 1 + 2**-12, -3.1415927, 65504.0, 1e6, -math.inf]
        self.check(dict(x="f32"), [("f32", "%r = OpQuantizeToF16 %f32 %x", quantised)], [(x,) for x in values])

    def test_float_controls(self):
        tiny, operands = 2.0**-130, dict(x="f32", y="f32")
        add = lambda expected: [("f32", "%r = OpFAdd %f32 %x %y", lambda x, y: expected)]
        self.check(operands, add(0.0), [(tiny, tiny)])
        self.check(operands, add(2 * tiny), [(tiny, tiny)], "OpExecutionMode %main DenormPreserve 32")
        negate = [("f32", "%r = OpFNegate %f32 %x", lambda x, y: -0.0)]
        self.check(operands, negate, [(tiny, tiny)], "OpExecutionMode %main DenormFlushToZero 32")
        self.check(operands, add(1 + 2**-23), [(1, 3 * 2**-25)])
        self.check(operands, add(1.0), [(1, 3 * 2**-25)], "OpExecutionMode %main RoundingModeRTZ 32")

    def test_packed_halves_round_as_asked(self):
        code = "%t0 = OpCompositeConstruct %f32x2 %x %x; %r = OpExtInst %u32 %glsl PackHalf2x16 %t0"
        for mode, half in dict(RTE=0x3C01, RTZ=0x3C00).items():
            case = ("u32", code, lambda x: half << 16 | half)
            self.check(dict(x="f32"), [case], [(1 + 3 * 2**-12,)], f"OpExecutionMode %main RoundingMode{mode} 16")

    def test_rounding_decorations(self):
        nudged = 1 + 3 * 2**-12
        expected = dict(RTE=(1 + 2**-10, -1 - 2**-10), RTZ=(1, -1), RTP=(1 + 2**-10, -1), RTN=(1, -1 - 2**-10))
        cases = [("f16", "%r = OpFConvert %f16 %x", lambda x, pair=pair: pair[x < 0]) for pair in expected.values()]
        modes = "\n".join(f"OpDecorate %r{column} FPRoundingMode {mode}" for column, mode in enumerate(expected, 1))
        self.check(dict(x="f32"), cases, [(nudged,), (-nudged,)], modes)

    def test_no_contraction_rounds_the_product(self):
        x = 1 + 2**-13
        case = ("f32", "%t0 = OpFMul %f32 %x %x; %r = OpFAdd %f32 %t0 %y", lambda x, y: 2**-12)
        decorations = "OpDecorate %t2_0 NoContraction\nOpDecorate %r2 NoContraction"
        self.check(dict(x="f32", y="f32"), [case], [(x, -1)], decorations)


if __name__ == "__main__":
    unittest.main()
