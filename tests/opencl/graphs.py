#!/usr/bin/env python3
"""Kernels whose control flow is a given graph, written straight in SPIR-V, and what they must compute.

Each block mixes its number into a hash and branches on bits of that. A branch backwards is taken only while the count
of steps is low, and otherwise leads to the next block. `graphs.py SHAPE BLOCKS` prints one, and `graphs.py` the shapes.
"""

import random
import sys
from collections.abc import Callable

Graph = list[list[int]]  # each block's successors; the last block has none

SHAPES: dict[str, Callable[[int, int, random.Random], list[int]]] = {
    "diamonds": lambda i, n, _: [i + 1, i + 2] if i % 3 == 0 else [i + 3 - i % 3],
    "early returns": lambda i, n, _: [i + 1, n],
    "else-if chain": lambda i, n, _: [n] if i % 2 else [i + 2, i + 1],
    "switch": lambda i, n, _: [n] if i else list(range(1, n)),
    "loops": lambda i, n, _: [i + 1, i - 2] if i % 3 == 0 and i else [i + 1],
    "loop with many exits": lambda i, n, _: [n, 1] if i == n - 1 else [i + 1, n],
    "irreducible loops": lambda i, n, _: [[i + 1, i + 2], [i + 1], [i + 1, i - 1]][i % 3],
    "random in runs of 20": lambda i, n, r: [i + 1, i - i % 20 + r.randint(1, 20)],
    "ladder": lambda i, n, _: [i + 1, i + 2],
    "switch that falls through": lambda i, n, _: [i + 1] if i else list(range(1, n)),
    "overlapping loops": lambda i, n, _: [i + 1, max(i - 2, 1)],
    "random": lambda i, n, r: [i + 1, r.randint(1, n)],
}


def make_graph(shape: str, blocks: int) -> Graph:
    last, generator = blocks - 1, random.Random(blocks)
    return [list(dict.fromkeys(min(to, last) for to in SHAPES[shape](i, last, generator))) for i in range(last)] + [[]]


def evaluate(graph: Graph, lane: int) -> int:
    block, x, steps = 0, lane, 0
    while True:
        x, steps = (x * 2654435761 + block + 1) & 0xFFFFFFFF, steps + 1
        targets = graph[block]
        if not targets:
            return x
        if len(targets) > 2:
            block = targets[(x >> 8) % len(targets)]
        else:
            block = targets[-1] if x >> 30 == 0 and (targets[-1] > block or steps < len(graph)) else targets[0]


def terminator(graph: Graph, i: int) -> list[str]:
    targets = graph[i]
    if not targets:
        return ["%at = OpPtrAccessChain %pointer %out %id", f"OpStore %at %y{i}", "OpReturn"]
    if len(targets) == 1:
        return [f"OpBranch %b{targets[0]}"]
    if len(targets) > 2:
        cases = " ".join(f"{n} %b{to}" for n, to in enumerate(targets) if n)
        return [
            f"%h{i} = OpShiftRightLogical %uint %y{i} %k8",
            f"%m{i} = OpUMod %uint %h{i} %k{len(targets)}",
            f"OpSwitch %m{i} %b{targets[0]} {cases}",
        ]
    lines = [f"%c{i} = OpULessThan %bool %y{i} %quarter"]
    if targets[1] > i:
        return [*lines, f"OpBranchConditional %c{i} %b{targets[1]} %b{targets[0]}"]
    lines += [f"%f{i} = OpULessThan %bool %t{i} %k{len(graph)}", f"%d{i} = OpLogicalAnd %bool %c{i} %f{i}"]
    return [*lines, f"OpBranchConditional %d{i} %b{targets[1]} %b{targets[0]}"]


def assembly(graph: Graph) -> str:
    lines = """OpCapability Kernel;OpCapability Addresses;OpCapability Int64;OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main" %ids;OpDecorate %ids BuiltIn LocalInvocationId
    %void = OpTypeVoid;%bool = OpTypeBool;%uint = OpTypeInt 32 0;%ulong = OpTypeInt 64 0;%three = OpTypeVector %ulong 3
    %input = OpTypePointer Input %three;%ids = OpVariable %input Input;%pointer = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %pointer;%golden = OpConstant %uint 2654435761
    %quarter = OpConstant %uint 1073741824""".split(";")
    lines += [f"%k{n} = OpConstant %uint {n}" for n in range(len(graph) + 9)]
    lines += ["%main = OpFunction %void None %signature", "%out = OpFunctionParameter %pointer"]
    sources: Graph = [[] for _ in graph]
    for i, targets in enumerate(graph):
        for to in targets:
            sources[to].append(i)
    for i, before in enumerate(sources):
        lines.append(f"%b{i} = OpLabel")
        x, steps = f"%x{i}", f"%s{i}"
        if not i:
            lines += ["%all = OpLoad %three %ids", "%id = OpCompositeExtract %ulong %all 0"]
            lines.append("%x0 = OpUConvert %uint %id")
            steps = "%k0"
        elif len(before) == 1:
            x, steps = f"%y{before[0]}", f"%t{before[0]}"
        else:
            lines.append(f"{x} = OpPhi %uint " + " ".join(f"%y{j} %b{j}" for j in before))
            lines.append(f"{steps} = OpPhi %uint " + " ".join(f"%t{j} %b{j}" for j in before))
        lines += [f"%p{i} = OpIMul %uint {x} %golden", f"%y{i} = OpIAdd %uint %p{i} %k{i + 1}"]
        lines += [f"%t{i} = OpIAdd %uint {steps} %k1", *terminator(graph, i)]
    return "\n".join([*lines, "OpFunctionEnd", ""])


if __name__ == "__main__":
    print(assembly(make_graph(sys.argv[1], int(sys.argv[2]))) if sys.argv[1:] else "\n".join(SHAPES))
