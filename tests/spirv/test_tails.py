"""Selections whose arms meet before their merge block, as seeded graphs that Python walks too."""

import random
import unittest

from modules import LANES, OUTLINE, assemble, pack, run, unpack

SEEDS = 24
TRIPS = 3


def choose_graph(dice):
    """For each block, the one or two later ones that it goes to. Past the last comes the merge block.

    As the validator demands, only the first block branches to two that nothing has named before.
    """
    merge = dice.randint(3, 7)
    graph = [dice.sample(range(1, merge), 2)]
    for block in range(1, merge):
        named = [merge] + [target for targets in graph for target in targets if target > block]
        targets = {dice.randint(block + 1, merge), *dice.sample(named, dice.randint(0, 1))}
        graph.append(dice.sample(sorted(targets), len(targets)))
    return graph


def walk(graph, lane):
    value = lane
    for _ in range(TRIPS):
        block = 0
        while block < len(graph):
            value = (value * 7 + block) % (1 << 32)
            block = graph[block][0 if value >> block & 1 else -1]
    return value


def assembly(graph):
    """The graph inside a loop. Each block takes the value through a phi."""

    def phi(block):
        edges = [f"%out{source} %b{source}" for source, targets in enumerate(graph) if block in targets]
        return f"OpPhi %u32 {' '.join(edges)}" if edges else "OpUndef %u32"

    merge = len(graph)
    lines = [
        f"""OpBranch %head
        %head = OpLabel
        %carried = OpPhi %u32 %id %entry %value %b{merge}
        %trip = OpPhi %u32 %1_ %entry %next %b{merge}
        OpLoopMerge %done %b{merge} None
        OpBranch %b0"""
    ]
    for block, targets in enumerate(graph):
        ways = " ".join("%merge" if target == merge else f"%b{target}" for target in targets)
        lines.append(
            f"""%b{block} = OpLabel
            %in{block} = {phi(block) if block else "OpCopyObject %u32 %carried"}
            %times{block} = OpIMul %u32 %in{block} %7_
            %out{block} = OpIAdd %u32 %times{block} %{block}_
            %bit{block} = OpBitFieldUExtract %u32 %out{block} %{block}_ %1_
            %set{block} = OpIEqual %bool %bit{block} %1_
            {"" if block else "OpSelectionMerge %merge None"}
            {f"OpBranchConditional %set{block}" if len(targets) > 1 else "OpBranch"} {ways}"""
        )
    lines.append(
        f"""%merge = OpLabel
        %value = {phi(merge)}
        OpBranch %b{merge}
        %b{merge} = OpLabel
        %next = OpIAdd %u32 %trip %1_
        %more = OpULessThan %bool %trip %{TRIPS}_
        OpBranchConditional %more %head %done
        %done = OpLabel
        %wide = OpUConvert %u64 %value
        %cell = OpAccessChain %cell_pointer %rows %0_ %id %0_
        OpStore %cell %wide"""
    )
    numbers = "\n".join(f"%{number}_ = OpConstant %u32 {number}" for number in range(8))
    pieces = dict(vectors="%u32x3 = OpTypeVector %u32 3", numbers=numbers, body="\n".join(lines))
    return OUTLINE.format(lanes=LANES, modes="", row_bytes=8, row_length=1, **pieces)


class Tails(unittest.TestCase):
    def test_each_lane_takes_its_own_path(self):
        for seed in range(SEEDS):
            graph = choose_graph(random.Random(seed))
            options = ["--skip", "opt_if,unroll"] * (seed // 2 % 2)
            with self.subTest(seed=seed, graph=graph):
                found = run(assemble(assembly(graph)), {"0:0": pack("u64", [0] * LANES)}, 32 << seed % 2, options)
                self.assertEqual(unpack("u64", found["0:0"]), [walk(graph, lane) for lane in range(LANES)])


if __name__ == "__main__":
    unittest.main()
