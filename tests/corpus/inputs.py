"""Makes up inputs for a shader that we know only by its types.

Floats are moderate and integers small. The push constants, which hold sizes and strides, are found by a seeded
search for those that make the reference write the most distinct values without a race. Our compiler has no part in it.
"""

import array
import math
import random
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from divisions import with_zero_divisors_as
from reflect import Layout, Module
from runners import PUSH_BYTES, Buffer, Dispatch, RunError, Runner, Settings
from stages import surroundings
from views import Stage

BUFFER_BYTES = 1 << 16
VERTEX_FILLINGS = 12
GRIDS = ((1, 1, 1), (1, 1, 1), (2, 1, 1), (1, 2, 1), (3, 2, 2))
SIZE_POOLS = (
    (1,),
    (1, 2, 3, 4),
    (0, 1, 1, 2, 64),
    (1, 8, 16, 32),
    (0, 1, 256, 256, 512),
    (256,),
    (1, 5, 37, 100, 300),
    (0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048),
)
SCALES = (0.125, 0.5, 1.0, 1.0, 2.0)

# How the wide integers in buffers are drawn. They may be indices, counts or packed fields.
INTEGER_STYLES: tuple[Callable[[random.Random, int], int], ...] = (
    lambda rng, _: rng.getrandbits(2),
    lambda _, position: position * 7 % 256,
    lambda rng, _: rng.getrandbits(32) & 0xBBFF_BBFF,  # finite and moderate, too, if it is read as one or two floats
)


class Choice(NamedTuple):
    push: tuple[float, ...]
    grid: tuple[int, int, int]
    style: int


class Trial(NamedTuple):
    dispatch: Dispatch
    results: list[bytes]
    score: int


def fill(layout: Layout, rng: random.Random, style: int) -> bytes:
    def draw(position: int, code: str) -> float:
        if code in "efd":
            return rng.random() * 3 - 1
        if code == "H":
            return INTEGER_STYLES[-1](rng, position) & 0xFFFF
        return rng.getrandbits(8) if code == "B" else INTEGER_STYLES[style](rng, position)

    return layout.format.pack(*map(draw, range(len(layout.codes)), layout.codes))


def nudge(layout: Layout, data: bytes, rng: random.Random, half_precision: bool) -> bytes:
    """The same numbers, but for the last bits of the floats: the last that count, if they may become halves."""
    nudged = bytearray(data)
    for offset, code in zip(layout.offsets, layout.codes):
        if code == "f" and half_precision:
            nudged[offset + 1] ^= rng.getrandbits(1) << 5
        elif code in "efd":
            nudged[offset] ^= rng.getrandbits(1 if code == "e" else 2)
    return bytes(nudged)


def distinct_new_values(layout: Layout, before: bytes, after: bytes) -> int:
    if before == after:
        return 0
    if layout.codes[0] not in "efd":
        return len(set(array.array("I", after)) - set(array.array("I", before))) or 1
    values = {new for old, new in zip(layout.format.unpack(before), layout.format.unpack(after)) if new != old}
    return sum(map(math.isfinite, values))


class Search:
    def __init__(self, reference: Runner, shader: Dispatch, settings: Settings, seed: int) -> None:
        self.reference = reference
        self.settings = settings
        self.rng = random.Random(seed)
        module = Module(shader.spirv)
        self.half_precision = module.half_precision
        self.variants = [with_zero_divisors_as(shader.spirv, substitute) for substitute in (1, 77)]
        self.push = module.push_layout(PUSH_BYTES)
        draw, others = surroundings(module)
        self.shader = shader._replace(draw=draw)
        self.resources = [
            (r, element) for r in module.resources(self.push, BUFFER_BYTES) + others for element in range(r.count)
        ]
        self.layouts = [resource.layout for resource, _ in self.resources]
        self.styles = len(INTEGER_STYLES) if any({"I", "Q"} & set(layout.codes) for layout in self.layouts) else 1
        self.is_vertex = draw is not None and draw.stage == Stage.VERTEX
        if self.is_vertex:  # few matrices put anything on the screen, so many fillings are tried
            self.styles = VERTEX_FILLINGS
        self.buffers: dict[int, tuple[Buffer, ...]] = {}
        self.why_not = "it writes nothing"

    def dispatch(self, choice: Choice) -> Dispatch:
        if choice.style not in self.buffers:
            self.buffers[choice.style] = tuple(
                Buffer(
                    r.set,
                    r.binding,
                    fill(r.layout, self.rng, choice.style % len(INTEGER_STYLES)),
                    r.kind,
                    element,
                    r.view,
                )
                for r, element in self.resources
            )
        push = self.push.format.pack(*choice.push)
        return self.shader._replace(buffers=self.buffers[choice.style], groups=choice.grid, push=push)

    def push_value(self, code: str, pool: tuple[int, ...]) -> float:
        if self.is_vertex and code in "efd":
            return self.rng.choice((0, 0, 1, self.rng.uniform(-1, 1)))
        return self.rng.choice(SCALES) if code in "efd" else self.rng.choice(pool) % (1 << 8 * struct.calcsize(code))

    def fresh(self, pool: tuple[int, ...]) -> Choice:
        push = tuple(self.push_value(code, pool) for code in self.push.codes)
        return Choice(push, self.rng.choice(GRIDS), self.rng.randrange(self.styles))

    def mutated(self, choice: Choice) -> Choice:
        other = self.fresh(self.rng.choice(SIZE_POOLS))
        odds = self.rng.choice((1, 2, 4)) / max(len(choice.push), 4)
        push = tuple(new if self.rng.random() < odds else old for old, new in zip(choice.push, other.push))
        return (other if self.rng.random() < 0.2 else choice)._replace(push=push)

    def is_defined(self, dispatch: Dispatch, results: list[bytes]) -> bool:
        """Races and wild indices show as results that change with the simulator's schedule and garbage."""
        run = self.reference.run
        if any(run(dispatch, self.settings._replace(seed=seed)) != results for seed in (1, 2, 3)):
            return False
        return all(run(dispatch._replace(spirv=variant), self.settings) == results for variant in self.variants)

    def attempt(self, choice: Choice, to_beat: int) -> Trial | None:
        dispatch = self.dispatch(choice)
        try:
            results = self.reference.run(dispatch, self.settings)
            inputs = [buffer.data for buffer in dispatch.buffers]
            score = sum(map(distinct_new_values, self.layouts, inputs, results))
            if score <= to_beat:
                return None
            if self.is_defined(dispatch, results):
                return Trial(dispatch, results, score)
            self.why_not = "its result depends on the schedule, on garbage or on a division by zero"
        except RunError as error:
            self.why_not = str(error).splitlines()[0]
        return None

    def improvements(self, steps: int) -> Iterator[Trial]:
        """Ever better trials. The search goes on for longer while it has found little."""
        best, score = None, 0
        for step in range(4 * steps):
            if step >= steps and score >= 8:
                return
            restart = best is None or step < len(SIZE_POOLS) or score < 8 and step % 2
            choice = self.fresh(SIZE_POOLS[step % len(SIZE_POOLS)]) if restart or not best else self.mutated(best)
            if trial := self.attempt(choice, score):
                best, score = choice, trial.score
                yield trial

    def nudged_results(self, trial: Trial) -> list[bytes]:
        pairs = zip(self.layouts, trial.dispatch.buffers)
        buffers = tuple(b._replace(data=nudge(layout, b.data, self.rng, self.half_precision)) for layout, b in pairs)
        return self.reference.run(trial.dispatch._replace(buffers=buffers), self.settings)
