"""Makes a failing program small. Each step keeps it well defined, so what is left still shows a fault."""

import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

from program import Block, Expr, Program, Statement, constant

T = TypeVar("T")
Steps = Callable[[T], Iterator[T]]


def in_any(items: tuple[T, ...], steps: Steps[T]) -> Iterator[tuple[T, ...]]:
    for i, item in enumerate(items):
        for smaller in steps(item):
            yield (*items[:i], smaller, *items[i + 1 :])


def leaves_early(block: Block) -> bool:
    """Whether a break or continue here would change its meaning outside the loop or switch."""
    return any(
        statement.kind in ("break", "continue") or statement.kind != "loop" and any(map(leaves_early, statement.blocks))
        for statement in block
    )


def fewer_statements(block: Block) -> Iterator[Block]:
    run = len(block)
    while run:
        for start in range(0, len(block), run):
            yield block[:start] + block[start + run :]
        run //= 2
    for i, statement in enumerate(block):
        for inner in statement.blocks:
            if statement.kind == "if" or not leaves_early(inner):
                yield block[:i] + inner + block[i + 1 :]
    yield from in_any(block, lambda old: (old._replace(blocks=new) for new in in_any(old.blocks, fewer_statements)))


def smaller_expr(expr: Expr) -> Iterator[Expr]:
    if not expr.fixed and expr.op != "constant":
        yield constant(expr.type, 1)
        yield constant(expr.type, 0)
        operands = [arg for arg in expr.args if not arg.fixed]
        if expr.type.kind != "f":  # a float further down may be too large to stay exact here
            operands += [inner for arg in operands for inner in arg.args if not inner.fixed]
        yield from (operand for operand in operands if operand.type == expr.type)
    yield from (expr._replace(args=args) for args in in_any(expr.args, smaller_expr))


def smaller_exprs(block: Block) -> Iterator[Block]:
    def steps(statement: Statement) -> Iterator[Statement]:
        yield from (statement._replace(exprs=exprs) for exprs in in_any(statement.exprs, smaller_expr))
        yield from (statement._replace(blocks=blocks) for blocks in in_any(statement.blocks, smaller_exprs))

    return in_any(block, steps)


def in_bodies(steps: Steps[Block]) -> Steps[Program]:
    def program_steps(program: Program) -> Iterator[Program]:
        for functions in in_any(program.functions, lambda old: ((old[0], body) for body in steps(old[1]))):
            yield program._replace(functions=functions)

    return program_steps


def fewer_declarations(program: Program) -> Iterator[Program]:
    """emit.py refuses those that drop something still in use."""
    if program.group_count > 1:
        yield program._replace(group_count=1)
    for i in range(len(program.functions) - 1):
        yield program._replace(functions=program.functions[:i] + program.functions[i + 1 :])
    for i, array in enumerate(program.arrays):
        if sum(other.storage == "StorageBuffer" for other in program.arrays) > (array.storage == "StorageBuffer"):
            yield program._replace(arrays=program.arrays[:i] + program.arrays[i + 1 :])


def shrink(program: Program, fails: Callable[[Program], bool]) -> Program:
    previous = None
    while program is not previous:
        previous = program
        for steps in (in_bodies(fewer_statements), fewer_declarations, in_bodies(smaller_exprs)):
            position = 0  # after a success, go on from about the same place
            while found := next(
                (pair for pair in itertools.islice(enumerate(steps(program)), position, None) if fails(pair[1])), None
            ):
                position, program = found
    return program
