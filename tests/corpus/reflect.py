"""Finds what a module expects to be bound, and which numbers lie where in each buffer."""

import array
import collections
import itertools
import struct
from collections.abc import Iterator
from typing import NamedTuple

from runners import BufferKind
from spirv_names import ENUMS, OPCODES, STORAGE
from views import View

NAMES = {number: name for name, number in OPCODES.items()}
DECORATION = ENUMS["Decoration"]
INTEGER_CODES = {8: "B", 16: "H", 32: "I", 64: "Q"}
FLOAT_CODES = {16: "e", 32: "f", 64: "d"}
UNSIZED_DESCRIPTORS = 16  # how many to bind to an array of no stated length


def instructions(spirv: bytes) -> Iterator[tuple[str, list[int]]]:
    """Each one's name, which is empty if our headers lack it, and its words."""
    words, at = array.array("I", spirv), 5
    while at < len(words):
        end = at + max(words[at] >> 16, 1)
        yield NAMES.get(words[at] & 0xFFFF, ""), words[at:end].tolist()
        at = end


class Layout:
    """The numbers in a buffer, in order of address, as codes of the `struct` module."""

    def __init__(self, fields: list[tuple[int, str]], size: int) -> None:
        self.offsets: list[int] = []
        self.codes: list[str] = []
        pieces, end = [], 0
        for offset, code in sorted(fields):
            width = struct.calcsize(code)
            if end <= offset <= size - width:
                pieces += ["B" * (offset - end), code]  # padding must stay as it is, so it is compared too
                self.offsets += [*range(end, offset), offset]
                self.codes += ["B"] * (offset - end) + [code]
                end = offset + width
        self.offsets += range(end, size)
        self.codes += ["B"] * (size - end)
        self.format = struct.Struct("<" + "".join(pieces) + "B" * (size - end))


class Resource(NamedTuple):
    kind: BufferKind
    set: int
    binding: int
    count: int
    layout: Layout
    view: View | None = None


class Module:
    def __init__(self, spirv: bytes) -> None:
        self.declarations: dict[int, tuple[str, list[int]]] = {}  # of types, constants and variables
        self.decorations: dict[tuple[int, int | None], dict[int, int]] = collections.defaultdict(dict)
        self.half_precision = False
        self.model = 0  # of execution
        for op, (_, *operands) in itertools.takewhile(lambda pair: pair[0] != "Function", instructions(spirv)):
            if op == "Capability":
                self.half_precision |= operands[0] == ENUMS["Capability"]["Float16"]
            elif op == "EntryPoint":
                self.model = operands[0]
            elif op == "Decorate":
                self.decorations[operands[0], None][operands[1]] = operands[-1]
            elif op == "MemberDecorate":
                self.decorations[operands[0], operands[1]][operands[2]] = operands[-1]
            elif op.startswith("Type") and op != "TypeForwardPointer":
                self.declarations[operands[0]] = (op, operands[1:])
            elif op in ("Constant", "SpecConstant", "Variable"):
                self.declarations[operands[1]] = (op, [operands[0], *operands[2:]])

    def decoration(self, target: int, name: str, member: int | None = None) -> int | None:
        return self.decorations[target, member].get(DECORATION[name])

    def of_kind(self, wanted: str) -> Iterator[tuple[int, list[int]]]:
        return ((result, operands) for result, (op, operands) in self.declarations.items() if op == wanted)

    def length(self, operands: list[int]) -> int | None:
        """Of an array, if it is a plain constant."""
        op, constant = self.declarations.get(operands[-1], ("", []))
        return constant[1] if op == "Constant" else None

    def fields(self, type: int, base: int, limit: int, matrix_stride: int = 0) -> Iterator[tuple[int, str]]:
        op, operands = self.declarations[type]
        if op in ("TypeInt", "TypeFloat"):
            yield base, (INTEGER_CODES if op == "TypeInt" else FLOAT_CODES)[operands[0]]
        elif op == "TypePointer":
            yield base, "Q"
        elif op == "TypeStruct":
            for member, inner in enumerate(operands):
                offset = self.decoration(type, "Offset", member) or 0
                yield from self.fields(inner, base + offset, limit, self.decoration(type, "MatrixStride", member) or 0)
        else:
            element = list(self.fields(operands[0], 0, limit, matrix_stride))
            if op == "TypeVector":
                stride, count = struct.calcsize(element[0][1]), operands[1]
            elif op == "TypeMatrix":
                stride, count = matrix_stride, operands[1]
            else:
                stride, count = self.decoration(type, "ArrayStride") or limit, self.length(operands) or limit
            for start in itertools.islice(range(base, limit, stride), count):
                yield from ((start + offset, code) for offset, code in element)

    def variables(self, *storages: str) -> Iterator[tuple[int, str, int]]:
        """Each one's id, storage class and type."""
        for variable, (pointer, storage, *_) in self.of_kind("Variable"):
            for name in storages:
                if storage == STORAGE[name]:
                    yield variable, name, self.declarations[pointer][1][1]

    def best_layout(self, blocks: list[int], size: int) -> Layout:
        """Of the blocks that alias one buffer, the one that is written, or else has most floats, says most about it."""

        def rank(block: int) -> tuple[bool, int]:
            floats = sum(struct.calcsize(code) for _, code in self.fields(block, 0, 1024) if code in "efd")
            return self.decoration(block, "NonWritable", 0) is None, floats

        return Layout(list(self.fields(max(blocks, key=rank), 0, size)), size)

    def push_layout(self, size: int) -> Layout:
        fields = [field for _, _, block in self.variables("PushConstant") for field in self.fields(block, 0, size)]
        return Layout(fields, max((offset + struct.calcsize(code) for offset, code in fields), default=0))

    def resources(self, push: Layout, size: int) -> list[Resource]:
        aliases = collections.defaultdict(list)
        for variable, storage, block in self.variables("StorageBuffer", "Uniform"):
            op, operands = self.declarations[block]
            count = 1
            if op != "TypeStruct":
                block, count = operands[0], self.length(operands) or UNSIZED_DESCRIPTORS
            uniform = storage == "Uniform" and self.decoration(block, "BufferBlock") is None
            place = (self.decoration(variable, "DescriptorSet") or 0, self.decoration(variable, "Binding") or 0)
            aliases[place].append((block, count, BufferKind.UNIFORM if uniform else BufferKind.STORAGE))
        found = []
        for place, views in sorted(aliases.items()):
            blocks, counts, kinds = zip(*views)
            found.append(Resource(kinds[0], *place, max(counts), self.best_layout(list(blocks), size)))

        physical = STORAGE["PhysicalStorageBuffer"]
        pointees = [pointee for _, (storage, pointee) in self.of_kind("TypePointer") if storage == physical]
        for offset, code in zip(push.offsets, push.codes):
            if pointees and code == "Q":  # taken to be an address, of a row of the first pointee's first number
                _, element = next(self.fields(pointees[0], 0, size))
                row = [(start, element) for start in range(0, size, struct.calcsize(element))]
                found.append(Resource(BufferKind.POINTER, 0, offset, 1, Layout(row, size)))
        return found

    def constant_sizes(self) -> dict[int, int]:
        """In bytes, by specialisation id. Booleans are left out."""
        sizes = {self.decoration(result, "SpecId"): type for result, (type, *_) in self.of_kind("SpecConstant")}
        return {id: self.declarations[type][1][0] // 8 for id, type in sizes.items() if id is not None}
