"""Assembles the words of a SPIR-V module. Each type and constant is declared once."""

import array
import struct

from program import Type
from spirv_names import ENUMS, OPCODES, STORAGE

FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}
SPIRV_1_5 = 0x10500


def put(section: list[int], op: str, *operands: int) -> None:
    section.append(len(operands) + 1 << 16 | OPCODES[op])
    section += operands


def words_of(data: bytes) -> list[int]:
    return array.array("I", data + bytes(-len(data) % 4)).tolist()


def string(text: str) -> list[int]:
    return words_of(text.encode() + b"\0")


def literal(type: Type, value: float) -> list[int]:
    if type.kind == "f":
        return words_of(struct.pack(FLOAT_FORMATS[type.bits], value))
    return [int(value) & 0xFFFFFFFF, int(value) >> 32] if type.bits == 64 else [int(value)]


class Module:
    def __init__(self) -> None:
        self.bound = 1
        self.preamble: list[int] = []
        self.annotations: list[int] = []
        self.declarations: list[int] = []
        self.code: list[int] = []
        self.known: dict[tuple[object, ...], int] = {}

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def decorate(self, target: int, decoration: str, *operands: int) -> None:
        put(self.annotations, "Decorate", target, ENUMS["Decoration"][decoration], *operands)

    def new_type(self, op: str, *operands: int) -> int:
        result = self.new_id()
        put(self.declarations, op, result, *operands)
        return result

    def shared_type(self, op: str, *operands: int) -> int:
        key = (op, operands)
        if key not in self.known:
            self.known[key] = self.new_type(op, *operands)
        return self.known[key]

    def type(self, type: Type) -> int:
        if type not in self.known:
            if type.lanes > 1:
                self.known[type] = self.new_type("TypeVector", self.type(type.scalar), type.lanes)
            else:
                forms = {"u": ("TypeInt", type.bits, 0), "f": ("TypeFloat", type.bits), "bool": ("TypeBool",)}
                self.known[type] = self.new_type(*forms[type.kind])
        return self.known[type]

    def pointer(self, storage: str, pointee: int) -> int:
        return self.shared_type("TypePointer", STORAGE[storage], pointee)

    def new_value(self, op: str, type: int, *operands: int) -> int:
        result = self.new_id()
        put(self.declarations, op, type, result, *operands)
        return result

    def constant(self, type: Type, *lanes: float) -> int:
        key = (type, lanes)
        if key not in self.known:
            if type.lanes > 1:
                op, operands = "ConstantComposite", [self.constant(type.scalar, lane) for lane in lanes]
            elif type.kind == "bool":
                op, operands = "ConstantTrue" if lanes[0] else "ConstantFalse", []
            else:
                op, operands = "Constant", literal(type, lanes[0])
            self.known[key] = self.new_value(op, self.type(type), *operands)
        return self.known[key]

    def zero(self, type: Type) -> int:
        return self.constant(type, *[0] * type.lanes)

    def finish(self) -> bytes:
        header = [0x07230203, SPIRV_1_5, 0, self.bound, 0]
        return array.array("I", header + self.preamble + self.annotations + self.declarations + self.code).tobytes()
