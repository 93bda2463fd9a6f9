"""Shows whether a result depends on an integer division by zero, whose value SPIR-V leaves open."""

import array
import itertools

from reflect import Module, instructions
from spirv_names import OPCODES

DIVISIONS = ("UDiv", "SDiv", "UMod", "SMod", "SRem")
BOUND_WORD = 3


def instruction(op: str, *operands: int) -> list[int]:
    return [len(operands) + 1 << 16 | OPCODES[op], *operands]


def with_zero_divisors_as(spirv: bytes, substitute: int) -> bytes:
    """The same module, but each scalar division takes `substitute` where its divisor is zero."""
    module = Module(spirv)
    header = array.array("I", spirv[:20]).tolist()
    ids = itertools.count(header[BOUND_WORD])
    declarations: list[int] = []
    boolean = next((result for result, _ in module.of_kind("TypeBool")), 0)
    if not boolean:
        declarations += instruction("TypeBool", boolean := next(ids))
    constants = {}
    for type, (bits, _) in module.of_kind("TypeInt"):
        zero, other = constants[type] = next(ids), next(ids)
        declarations += instruction("ConstantNull", type, zero)
        declarations += instruction("Constant", type, other, substitute, *[0] * (bits == 64))

    body: list[int] = []
    for op, words in instructions(spirv):
        if op == "Function":
            body += declarations
            declarations = []
        if op in DIVISIONS and words[1] in constants:
            type, divisor, is_zero, chosen = words[1], words[4], next(ids), next(ids)
            zero, other = constants[type]
            body += instruction("IEqual", boolean, is_zero, divisor, zero)
            body += instruction("Select", type, chosen, is_zero, other, divisor)
            words[4] = chosen
        body += words
    header[BOUND_WORD] = next(ids)
    return array.array("I", header + body).tobytes()
