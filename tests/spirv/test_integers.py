"""Every integer instruction at every width, against Python's integers. None stands for an undefined result."""

import random
import unittest

from modules import evaluate, signed


def rows_of(bits):
    generator = random.Random(bits)
    top = 1 << bits
    edges = [0, 1, 2, 7, top // 2 - 1, top // 2, top // 2 + 1, top - 7, top - 1]
    pairs = [(x, y) for x in edges for y in edges]
    pairs += [(generator.randrange(top), generator.randrange(top) >> generator.randrange(bits)) for _ in range(111)]
    for index, (x, y) in enumerate(pairs):
        offset = 0 if index % 5 == 0 else generator.randrange(bits)
        width = bits - offset if index % 3 == 0 else generator.randrange(bits - offset + 1)
        yield x, y, generator.randrange(top), offset, width


def quotient(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def arithmetic(bits):
    """Maps assembly to a function of x and y."""
    s = lambda value: signed(value, bits)
    divides = lambda x, y: y and (s(x), s(y)) != (-(1 << bits - 1), -1)
    binary = {
        "OpIAdd": lambda x, y: x + y,
        "OpISub": lambda x, y: x - y,
        "OpIMul": lambda x, y: x * y,
        "OpUDiv": lambda x, y: x // y if y else None,
        "OpUMod": lambda x, y: x % y if y else None,
        "OpSDiv": lambda x, y: quotient(s(x), s(y)) if divides(x, y) else None,
        "OpSRem": lambda x, y: s(x) - quotient(s(x), s(y)) * s(y) if divides(x, y) else None,
        "OpSMod": lambda x, y: s(x) % s(y) if divides(x, y) else None,
        "OpBitwiseAnd": lambda x, y: x & y,
        "OpBitwiseOr": lambda x, y: x | y,
        "OpBitwiseXor": lambda x, y: x ^ y,
    }
    unary = {
        "OpSNegate": lambda x, y: -x,
        "OpNot": lambda x, y: ~x,
        "OpBitCount": lambda x, y: bin(x).count("1"),
        "OpBitReverse": lambda x, y: int(f"{x:0{bits}b}"[::-1], 2),
    }
    extended = {
        "SAbs %x": lambda x, y: abs(s(x)),
        "SSign %x": lambda x, y: (s(x) > 0) - (s(x) < 0),
        "UMin %x %y": min,
        "UMax %x %y": max,
        "SMin %x %y": lambda x, y: min(s(x), s(y)),
        "SMax %x %y": lambda x, y: max(s(x), s(y)),
        "FindILsb %x": lambda x, y: (x & -x).bit_length() - 1,
        "FindUMsb %x": lambda x, y: x.bit_length() - 1,
        "FindSMsb %x": lambda x, y: max(s(x), ~s(x)).bit_length() - 1,
    }
    pairs = {
        "OpIAddCarry": lambda x, y: x + y >> bits,
        "OpISubBorrow": lambda x, y: x < y,
        "OpUMulExtended": lambda x, y: x * y >> bits,
        "OpSMulExtended": lambda x, y: s(x) * s(y) >> bits,
    }
    yield from ((f"%r = {op} %T %x %y", f) for op, f in binary.items())
    yield from ((f"%r = {op} %T %x", f) for op, f in unary.items())
    yield from ((f"%r = OpExtInst %T %glsl {op}", f) for op, f in extended.items())
    yield from ((f"%t0 = {op} %T_pair %x %y; %r = OpCompositeExtract %T %t0 1", f) for op, f in pairs.items())


def fields(bits):
    """Maps assembly to a function of all five operands."""
    s = lambda value: signed(value, bits)
    mask = lambda width: (1 << width) - 1
    return {
        "%r = OpShiftLeftLogical %T %x %offset": lambda x, y, z, o, w: x << o,
        "%r = OpShiftRightLogical %T %x %offset": lambda x, y, z, o, w: x >> o,
        "%r = OpShiftRightArithmetic %T %x %offset": lambda x, y, z, o, w: s(x) >> o,
        "%r = OpBitFieldUExtract %T %x %offset %width": lambda x, y, z, o, w: x >> o & mask(w),
        "%r = OpBitFieldSExtract %T %x %offset %width": lambda x, y, z, o, w: w and signed(x >> o & mask(w), w),
        "%r = OpBitFieldInsert %T %x %y %offset %width": lambda x, y, z, o, w: x & ~(mask(w) << o) | (y & mask(w)) << o,
        "%r = OpExtInst %T %glsl UClamp %z %x %y": lambda x, y, z, o, w: sorted((x, y, z))[1] if x <= y else None,
        "%r = OpExtInst %T %glsl SClamp %z %x %y": lambda x, y, z, o, w: (
            sorted((s(x), s(y), s(z)))[1] if s(x) <= s(y) else None
        ),
    }.items()


def other_types(bits):
    """Yields a result type, assembly, and a function of x and y."""
    orders = dict(LessThan=int.__lt__, LessThanEqual=int.__le__, GreaterThan=int.__gt__, GreaterThanEqual=int.__ge__)
    yield "bool", "%r = OpIEqual %bool %x %y", int.__eq__
    yield "bool", "%r = OpINotEqual %bool %x %y", int.__ne__
    for name, order in orders.items():
        yield "bool", f"%r = OpU{name} %bool %x %y", order
        yield "bool", f"%r = OpS{name} %bool %x %y", lambda x, y, f=order: f(signed(x, bits), signed(y, bits))
    for other in {8, 16, 32, 64} - {bits}:
        yield f"u{other}", f"%r = OpUConvert %u{other} %x", lambda x, y: x
        yield f"u{other}", f"%r = OpSConvert %u{other} %x", lambda x, y: signed(x, bits)
    if bits < 64:
        code = f"%t0 = OpCompositeConstruct %Tx2 %x %y; %r = OpBitcast %u{2 * bits} %t0"
        yield f"u{2 * bits}", code, lambda x, y: y << bits | x
    if bits > 8:
        code = f"%t0 = OpBitcast %u{bits // 2}x2 %x; %r = OpCompositeExtract %u{bits // 2} %t0 1"
        yield f"u{bits // 2}", code, lambda x, y: x >> bits // 2


def dot_case(name, component_bits, result_bits, form):
    """The dot product of the fields of two u32, accumulated onto the low bits of a u64."""
    count = 32 // component_bits
    first_signed, second_signed = name[0] == "S", name[1] == "D" and name[0] == "S"
    kind, saturates = f"u{result_bits}", name.endswith("Sat")
    vector = f"%u{component_bits}x{count}"
    code = f"%t0 = OpBitcast {vector} %x; %t1 = OpBitcast {vector} %y; %t2 = OpUConvert %{kind} %z; "
    operands = "%x %y" if form else "%t0 %t1"
    code += f"%r = Op{name} %{kind} {operands} {'%t2' * saturates} {form}"

    def expected(x, y, z):
        def split(word, is_signed):
            parts = [word >> component_bits * i & (1 << component_bits) - 1 for i in range(count)]
            return [signed(part, component_bits) if is_signed else part for part in parts]

        products = [a * b for a, b in zip(split(x, first_signed), split(y, second_signed))]
        if not saturates:
            return sum(products)
        low = -(1 << result_bits - 1) if first_signed else 0
        high = low + (1 << result_bits) - 1
        if not all(low <= value <= high for value in (*products, sum(products))):
            return None
        total = sum(products) + (signed(z, result_bits) if first_signed else z % (1 << result_bits))
        return max(low, min(high, total))

    return kind, code, expected


class Integers(unittest.TestCase):
    def check(self, operands, cases, rows):
        results = evaluate(operands, [case[:2] for case in cases], rows)
        for (kind, code, function), column in zip(cases, results):
            with self.subTest(code):
                for row, result in zip(rows, column):
                    expected = function(*row)
                    if expected is not None:
                        self.assertEqual(result, expected if kind == "bool" else expected % (1 << int(kind[1:])), row)

    def test_each_width(self):
        for bits in (8, 16, 32, 64):
            kind = f"u{bits}"
            cases = [(kind, *case) for case in arithmetic(bits)] + list(other_types(bits))
            cases = [(result, code, lambda x, y, *_, f=f: f(x, y)) for result, code, f in cases]
            cases += [(kind, *case) for case in fields(bits)]
            cases = [(result, code.replace("%T", f"%{kind}"), f) for result, code, f in cases]
            self.check(dict(x=kind, y=kind, z=kind, offset="u8", width="u16"), cases, list(rows_of(bits)))

    def test_dot_products(self):
        names = [sign + "Dot" + tail for sign in ("U", "S", "SU") for tail in ("", "AccSat")]
        packed = "PackedVectorFormat4x8Bit"
        shapes = [(8, 32, packed), (8, 64, packed), (8, 32, ""), (8, 16, ""), (16, 32, ""), (16, 64, "")]
        cases = [dot_case(name, *shape) for name in names for shape in shapes]
        near_limits = [0, 5, (1 << 15) - 3, (1 << 31) - 3, (1 << 31) + 3, (1 << 63) - 3, (1 << 63) + 3, (1 << 64) - 3]
        rows = [(x, y, near_limits[index % 8]) for index, (x, y, *_) in enumerate(rows_of(32))]
        self.check(dict(x="u32", y="u32", z="u64"), cases, rows)


if __name__ == "__main__":
    unittest.main()
