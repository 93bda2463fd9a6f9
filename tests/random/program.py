"""A random program, as an immutable tree, and its text for people.

Every program is well defined, and stays so under each step of shrink.py: a node on which that depends, such as the
mask of an index, is marked `fixed`.
"""

import dataclasses
import enum
from collections.abc import Iterator
from typing import Any, NamedTuple


class Type(NamedTuple):
    kind: str  # "u" (integers take their signedness from each operation), "f" or "bool"
    bits: int
    lanes: int = 1

    @property
    def scalar(self) -> "Type":
        return Type(self.kind, self.bits)

    @property
    def stride(self) -> int:
        return self.bits // 8 * (4 if self.lanes == 3 else self.lanes)

    def __str__(self) -> str:
        return f"{self.kind}{self.bits or ''}" + (f"x{self.lanes}" if self.lanes > 1 else "")


BOOL = Type("bool", 0)
U32 = Type("u", 32)


class Expr(NamedTuple):
    """`op` is a SPIR-V or GLSL.std.450 instruction, whose literal operands are in `detail`, or else one of:

    constant   `detail` has each lane's value
    variable   `detail` is the Variable
    builtin    `detail` is its name
    load       of the Array `detail`, at args[0]
    pair       member detail[1] of the structure that instruction detail[0] returns
    """

    op: str
    type: Type
    args: tuple["Expr", ...] = ()
    detail: Any = ()
    fixed: bool = False


def constant(type: Type, value: float) -> Expr:
    return Expr("constant", type, (), (value % (1 << type.bits) if type.kind == "u" else value,) * type.lanes)


def fix(expr: Expr) -> Expr:
    """The shrinker may drop this node with its parent, and shrink its operands, but not move or replace it."""
    return Expr(expr.op, expr.type, expr.args, expr.detail, True)


def freeze(expr: Expr) -> Expr:
    return Expr(expr.op, expr.type, tuple(map(freeze, expr.args)), expr.detail, True)


def apply(op: str, first: Expr, *others: Expr | int) -> Expr:
    """An operation with the type of its first operand. A number among the others becomes a fixed constant."""
    rest = (other if isinstance(other, Expr) else fix(constant(first.type, other)) for other in others)
    return Expr(op, first.type, (first, *rest))


@dataclasses.dataclass(eq=False)
class Variable:
    """Zero until it is assigned."""

    name: str
    type: Type
    uniform: bool = False  # it is given only values that lanes share, though perhaps under divergent control
    private: bool = False  # a global, where the default is a function's own

    def read(self) -> Expr:
        return Expr("variable", self.type, (), self)


class Role(enum.Enum):
    """Why an array has no races."""

    INPUT = "never written"
    LOCAL = "each invocation has a copy"
    SLICED = "each invocation keeps to its own elements"
    TABLE = "written only by `publish`, between two barriers"
    SUM = "changed only by one commutative atomic, whose result is unused"


@dataclasses.dataclass(eq=False)
class Array:
    name: str
    type: Type
    role: Role
    storage: str  # the SPIR-V storage class
    length: int
    reach: int  # how many elements one invocation may index
    offset: int = 0  # of element 0 in its buffer, in bytes
    decorations: tuple[str, ...] = ()
    interleaved: bool = False  # a slice's elements lie one invocation count apart
    atomic: str = ""  # of a SUM
    setup: "Block" = ()  # runs before `main`'s body
    teardown: "Block" = ()  # and after it


class Statement(NamedTuple):
    """kind       exprs                    blocks       detail

    assign     value                                 Variable
    store      index, value                          Array
    publish    index, value                          Array
    atomic     index, value[, expected]              (Array, instruction, Variable or None)
    call       value arguments                       (Function, pointer arguments, Variable)
    if         condition                then, else
    loop       start, test, next        body         (counter, "for" or "do" or "forever")
    switch     selector                 cases        for each case (literals, falls through); the default has none
    return     [value]
    break, continue, barrier
    """

    kind: str
    exprs: tuple[Expr, ...] = ()
    blocks: tuple["Block", ...] = ()
    detail: Any = None


Block = tuple[Statement, ...]


@dataclasses.dataclass(eq=False)
class Function:
    name: str
    result: Type | None
    values: tuple[Variable, ...] = ()
    pointers: tuple[Variable, ...] = ()


class Program(NamedTuple):
    seed: int
    group_size: tuple[int, int, int]
    group_count: int
    arrays: tuple[Array, ...]
    functions: tuple[tuple[Function, Block], ...]  # `main` is last
    ssa: bool  # emit phis, where the default is loads and stores of variables
    subgroups: bool  # the result may depend on the wave size
    features: frozenset[str]
    careful: bool = False  # ask the compiler not to unroll loops, and hide constant divisors from it


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements_in(inner)


def show_detail(detail: Any) -> str:
    if isinstance(detail, tuple):
        return "(" + " ".join(map(show_detail, detail)) + ")"
    return str(getattr(detail, "name", detail))


def show_expr(expr: Expr) -> str:
    if expr.op == "constant":
        return ":".join(hex(lane) if expr.type.kind == "u" and lane > 9 else str(lane) for lane in expr.detail)
    if expr.op in ("variable", "builtin"):
        return show_detail(expr.detail)
    if expr.op == "load":
        return f"{expr.detail.name}[{show_expr(expr.args[0])}]"
    operands = [*map(show_expr, expr.args), *map(show_detail, expr.detail)]
    return f"{expr.op}{'' if expr.type in (U32, BOOL) else f'.{expr.type}'}({', '.join(operands)})"


def show_block(block: Block, indent: str) -> Iterator[str]:
    for statement in block:
        detail = [show_detail(statement.detail)] if statement.detail else []
        yield indent + " ".join([statement.kind, *detail, "; ".join(map(show_expr, statement.exprs))])
        for number, inner in enumerate(statement.blocks):
            if number:
                yield indent + ("else" if statement.kind == "if" else "next case")
            yield from show_block(inner, indent + "    ")


def show(program: Program) -> str:
    lines = [f"seed {program.seed}: {program.group_count} workgroups of {program.group_size}"]
    for array in program.arrays:
        lines.append(f"{array.storage} {array.type} {array.name}[{array.length}]")
        lines += show_block(array.setup + array.teardown, "    ")
    for function, body in program.functions:
        lines.append(f"{function.name}{show_detail(function.values + function.pointers)}")
        lines += show_block(body, "    ")
    return "\n".join(lines) + "\n"
