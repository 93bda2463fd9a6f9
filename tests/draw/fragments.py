"""Random fragment shaders with one right result: derivatives, samples, stores and discards in divergent flow.

Variables q0 to q2 are the same throughout a quad, and p0 to p5 differ by pixel. A derivative is defined only while the
whole quad runs, so it appears only under conditions on q, and not after a pixel may have left alone. A demoted pixel
has not left. All arithmetic is exact.

lavapipe's helper lanes skip loads and leave loops early. So it gets the same meaning with no helpers: every pixel is
covered, and a flag keeps those that should be helpers from writing.
"""

import random
from typing import NamedTuple

from resources import SIDE, image, made_up, target
from runners import Buffer, BufferKind
from scenes import Scene, draw
from views import NEAREST, Image, Sampler

PROLOGUE = """#extension GL_EXT_terminate_invocation : require
layout(binding = 0) buffer Sums { uint sums[]; };
layout(binding = 1) readonly buffer Table { uint table[64]; };
layout(binding = 2) uniform usampler2D levels;
layout(binding = 3, r32ui) uniform uimage2D marks;
layout(location = 0) out uvec4 target;

#ifdef FOR_LAVAPIPE
bool is_helper = 2 * gl_FragCoord.x + 3 * gl_FragCoord.y > 48;
#define demote is_helper = true
#define UNLESS_HELPER if (!is_helper)
#else
#define UNLESS_HELPER
#endif

void main()
{
    uvec2 at = uvec2(gl_FragCoord);
    uint own = at.y * SIDE + at.x, list[24];
    uint q0 = at.x / 2, q1 = at.y / 2, q2 = q0 * 5 + q1 * 3;
    uint p0 = at.x, p1 = at.y, p2 = own * 37, p3 = own ^ 21, p4 = table[own % 64], p5 = 9;
    for (uint i = 0; i < 24; i++)
        list[i] = own + i;
"""
EPILOGUE = "    target = uvec4(p0 + p4, p1 + p5, p2 + list[p3 % 24], p3 + q0 + q1 + q2);\n"
EPILOGUE += "    UNLESS_HELPER return;\n    target = uvec4(25); // as it was\n}\n"


class Place(NamedTuple):
    depth: int
    whole: bool  # the whole quad is here
    exits: str = ""  # who may leave the innermost loop: "quads", "pixels", or nobody outside one
    may_kill: bool = False  # a pixel may end alone, as no derivative follows


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.loops = 0
        self.demotes = self.rng.random() < 0.6
        self.kill = self.rng.choice(("discard", "terminateInvocation"))

    def value(self, by_quad: bool, depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.25:
            names = [
                f"q{rng.randrange(3)}",
                f"{rng.randrange(1, 40)}u",
                *[f"p{rng.randrange(6)}"] * (0 if by_quad else 4),
            ]
            return rng.choice(names)
        left, right = self.value(by_quad, depth - 1), self.value(by_quad, depth - 1)
        forms = [f"({left} {operator} {right})" for operator in "+-*^"] + [f"table[{left} % 64]", f"({left} >> 1)"]
        return rng.choice(forms + [f"list[{left} % 24]"] * (not by_quad))

    def condition(self, by_quad: bool, rarity: int = 2) -> str:
        variable = f"q{self.rng.randrange(3)}" if by_quad else f"p{self.rng.randrange(6)}"
        return f"({variable} + {self.value(by_quad, 1)}) % {rarity + self.rng.randrange(2)} == 0"

    def from_neighbours(self) -> str:
        if self.rng.random() < 0.3:
            scale = f"float(1 << {self.value(True, 1)} % 4)"
            return f"texture(levels, (vec2(at) + 0.5) * {scale} / 16 + 0.01).x"
        function = self.rng.choice(("dFdxFine", "dFdyFine", "fwidthFine"))
        return f"uint(int({function}(float({self.value(False)} & 1023))))"

    def say(self, place: Place, text: str) -> None:
        self.lines.append("    " * (place.depth + 1) + text)

    def nested(self, place: Place, head: str, inner: Place) -> None:
        self.say(place, head + " {")
        self.block(inner._replace(depth=place.depth + 1), self.rng.randrange(1, 5))
        self.say(place, "}")

    def branch(self, place: Place) -> None:
        by_quad = self.rng.random() < 0.6
        inner = place._replace(whole=place.whole and by_quad)
        self.nested(place, f"if ({self.condition(by_quad)})", inner)
        if self.rng.random() < 0.5:
            self.nested(place, "else", inner)

    def loop(self, place: Place) -> None:
        by_quad = place.whole and self.rng.random() < 0.6
        self.loops += 1
        counter = f"i{self.loops}"
        head = f"for (uint {counter} = {self.value(by_quad, 1)} % 4; {counter} < 4; {counter}++)"
        self.nested(place, head, place._replace(whole=by_quad, exits="quads" if by_quad else "pixels"))

    def leave(self, place: Place) -> None:
        """By a demote, a kill, a break or a continue."""
        ways = [("demote", False)] * self.demotes
        if place.whole or place.may_kill:
            ways.append((self.kill, not place.may_kill))
        if place.exits == "pixels" or place.exits and place.whole:
            ways += [(word, place.exits == "quads") for word in ("break", "continue")]
        if ways:
            word, by_quad = self.rng.choice(ways)
            self.say(place, f"if ({self.condition(by_quad, 2 if word in ('break', 'continue') else 6)}) {word};")

    def statement(self, place: Place) -> None:
        rng = self.rng
        kind = rng.choices(("branch", "loop", "leave", "neighbours", "memory", "assign"), (3, 2, 3, 5, 3, 3))[0]
        variable = f"p{rng.randrange(6)}"
        if kind in ("branch", "loop") and place.depth < 3:
            (self.branch if kind == "branch" else self.loop)(place)
        elif kind == "leave":
            self.leave(place)
        elif kind == "neighbours" and place.whole:
            self.say(place, f"{variable} += {self.from_neighbours()};")
        elif kind == "memory":
            forms = ("atomicAdd(sums[own % 61], {});", "sums[64 + own] = {};", "imageAtomicXor(marks, ivec2(at), {});")
            store = rng.choice([f"UNLESS_HELPER {form}" for form in forms] + [f"list[{variable} % 24] = {{}};"])
            self.say(place, store.format(self.value(False)))
        elif place.whole and rng.random() < 0.3:
            self.say(place, f"q{rng.randrange(3)} += {self.value(True)};")
        else:
            self.say(place, f"{variable} += {self.value(False)};")

    def block(self, place: Place, length: int) -> None:
        for _ in range(length):
            self.statement(place)


def random_scene(seed: int) -> Scene:
    """The scene has one triangle, so no two invocations share a pixel."""
    writer = Writer(seed)
    writer.block(Place(0, whole=True), writer.rng.randrange(4, 12))
    writer.block(Place(0, whole=False, may_kill=True), writer.rng.randrange(4))
    buffers = [
        Buffer(0, 0, bytes(4 * (64 + SIDE * SIDE))),
        Buffer(0, 1, made_up("r32ui", 64, seed)),
        image(2, BufferKind.IMAGE_AND_SAMPLER, "r32ui", Image(size=(16, 16, 1), levels=4), Sampler((NEAREST,) * 3)),
        image(3, BufferKind.STORAGE_IMAGE, "r32ui", Image(size=(SIDE, SIDE, 1))),
        target(0, "rgba32ui"),
    ]
    text = PROLOGUE + "\n".join([*writer.lines, EPILOGUE])
    return Scene("slope.vert", buffers, draw(viewports=((0, 0, 64, 64),)), fragment=text, phis=seed % 2 == 1)
