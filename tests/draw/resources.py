"""Made-up images, meshes and frames for the scenes, and the comparison of what is drawn into them."""

import math
import random
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from runners import Buffer, BufferKind
from views import Attribute, Image, Sampler, Shape, View

SIDE = 16


class Format(NamedTuple):
    number: int  # VkFormat
    code: str  # of the `struct` module
    channels: int
    scale: int = 0  # the stored value of 1.0, in fixed point
    fields: tuple[int, ...] = ()  # the bits of each channel of a packed format

    @property
    def size(self) -> int:
        return struct.calcsize(self.code) * self.channels


FORMATS = {
    "r5g6b5": Format(4, "H", 1, 31, (5, 6, 5)),
    "r8": Format(9, "B", 1, 255),
    "r8ui": Format(13, "B", 1),
    "rg8_snorm": Format(17, "b", 2, 127),
    "rgb8": Format(23, "B", 3, 255),
    "rgba8": Format(37, "B", 4, 255),
    "rgba8_snorm": Format(38, "b", 4, 127),
    "rgba8_uscaled": Format(39, "B", 4),
    "rgba8ui": Format(41, "B", 4),
    "rgba8i": Format(42, "b", 4),
    "srgb8": Format(43, "B", 4, 255),
    "bgra8": Format(44, "B", 4, 255),
    "bgr10a2": Format(58, "I", 1, 1023, (10, 10, 10, 2)),
    "rgb10a2": Format(64, "I", 1, 1023, (10, 10, 10, 2)),
    "rgb10a2_snorm": Format(65, "I", 1, 511, (10, 10, 10, 2)),
    "r16": Format(70, "H", 1, 65535),
    "rg16_sscaled": Format(80, "h", 2),
    "rg16ui": Format(81, "H", 2),
    "rg16f": Format(83, "e", 2),
    "rgb16i": Format(89, "h", 3),
    "rgba16": Format(91, "H", 4, 65535),
    "rgba16i": Format(96, "h", 4),
    "rgba16_snorm": Format(92, "h", 4, 32767),
    "rgba16f": Format(97, "e", 4),
    "r32ui": Format(98, "I", 1),
    "r32i": Format(99, "i", 1),
    "r32f": Format(100, "f", 1),
    "rg32f": Format(103, "f", 2),
    "rgb32f": Format(106, "f", 3),
    "rgba32ui": Format(107, "I", 4),
    "rgba32i": Format(108, "i", 4),
    "rgba32f": Format(109, "f", 4),
    "r11g11b10f": Format(122, "I", 1, 64, (11, 11, 10)),
    "rgb9e5": Format(123, "I", 1, 511, (9, 9, 9, 5)),
    "d16": Format(124, "H", 1, 65535),
    "d32": Format(126, "f", 1),
    "s8": Format(127, "B", 1),
}
BY_NUMBER = {format.number: format for format in FORMATS.values()}
BELOW_TWO = {"r11g11b10f": 0x7BDF_FBFF, "rgb9e5": 0x7FFF_FFFF}  # masks for random bits


def made_up(name: str, count: int, seed: int, floor: Callable[[int], float] = lambda _: 0, spread: float = 1) -> bytes:
    """`count` texels. Numbers that stand for reals lie from `floor(texel)` to `spread` above it."""
    format, rng = FORMATS[name], random.Random(seed)

    def number(index: int) -> float:
        real = floor(index // format.channels) + spread * rng.random()
        if format.fields:
            return rng.getrandbits(8 * format.size) & BELOW_TWO.get(name, -1)
        if format.code in "ef":
            return real
        return int(((2 * real - 1) if format.code.islower() else real) * (format.scale or 100))

    return struct.pack(f"<{count * format.channels}{format.code}", *map(number, range(count * format.channels)))


def image(
    binding: int, kind: BufferKind, name: str, shape: Image, sampler: Sampler = Sampler(), element: int = 0
) -> Buffer:
    """Each level is a little brighter than the last, so that a result shows its LOD and is not steep in it."""
    shape = shape._replace(format=FORMATS[name].number)
    levels = [level for level in range(shape.levels) for _ in range(math.prod(shape.level_size(level)) * shape.samples)]
    spread = 1 if shape.levels == 1 else 0.4
    data = made_up(name, len(levels), 100 * binding + element, lambda texel: 0.12 * levels[texel], spread)
    return Buffer(0, binding, data, kind, element, View(shape, sampler))


def target(number: int, name: str = "rgba32f", layers: int = 1, samples: int = 1) -> Buffer:
    kind = BufferKind.STENCIL if name == "s8" else BufferKind.DEPTH if name[0] == "d" else BufferKind.COLOUR
    shapes = (Shape.MULTISAMPLE, Shape.MULTISAMPLES) if samples > 1 else (Shape.PLANE, Shape.PLANES)
    shape = Image(FORMATS[name].number, shapes[layers > 1], (SIDE, SIDE, layers), samples=samples)
    start = made_up(name, 1, number, lambda _: 1 if kind == BufferKind.DEPTH else 0.25, 0)
    return Buffer(2, number, start * shape.texel_count(), kind, view=View(shape))


def results(planes: int) -> Buffer:
    """For the put() of common.glsl."""
    return Buffer(1, 0, bytes(16 * SIDE * SIDE * planes))


MESH_ATTRIBUTES = (Attribute(0, FORMATS["rgba32f"].number, 0), Attribute(1, FORMATS["rgba32f"].number, 16))


def mesh(
    count: int, seed: int, depths: tuple[float, float] = (0.1, 0.9), ws: tuple[float, ...] = (0.5, 1, 1, 2)
) -> Buffer:
    """Vertices of large triangles in perspective, each with a position and a colour.

    They lie on a grid of quarter pixels, so that no two rasterisers round them differently.
    """
    rng = random.Random(seed)
    data = b""
    for index in range(count):
        angle, w = index * 2.2 + rng.random(), rng.choice(ws)
        x, y = (round(rng.uniform(0.6, 1) * part(angle) * 2 * SIDE) / (2 * SIDE) for part in (math.cos, math.sin))
        x = -x if index // 3 % 3 == 1 else x
        data += struct.pack("<8f", x * w, y * w, rng.uniform(*depths) * w, w, *(rng.random() for _ in range(4)))
    return Buffer(2, 0, data, BufferKind.VERTICES, view=View(stride=32))


def indices(numbers: list[int]) -> Buffer:
    return Buffer(2, 0, struct.pack(f"<{len(numbers)}I", *numbers), BufferKind.INDICES)


def format_of(buffer: Buffer) -> Format:
    """A plain buffer holds results in set 1, and otherwise integers."""
    number = buffer.view.image.format if buffer.view else 0
    return BY_NUMBER[number] if number else FORMATS["rgba32f" if buffer.set == 1 else "r32ui"]


def texels(format: Format, data: bytes) -> list[tuple[float, ...]]:
    found = list(struct.iter_unpack(f"<{format.channels}{format.code}", data))
    if not format.fields:
        return found
    starts = [sum(format.fields[:i]) for i in range(len(format.fields))]
    return [tuple(word >> start & (1 << bits) - 1 for start, bits in zip(starts, format.fields)) for (word,) in found]


def differences(buffer: Buffer, expected: bytes, found: bytes, tolerance: float) -> Iterator[str]:
    """Reals may differ by `tolerance`, and fixed point by one step more. Integers must be equal."""
    if found == expected:
        return
    format = format_of(buffer)
    allowed = tolerance if format.code in "ef" else format.scale and 1 + tolerance * format.scale
    samples = buffer.view.image.samples if buffer.view else 1
    for index, (right, ours) in enumerate(zip(texels(format, expected), texels(format, found))):
        if right != ours and not all(abs(a - b) <= allowed for a, b in zip(right, ours)):
            plane, y, x = index // samples // SIDE**2, index // samples // SIDE % SIDE, index // samples % SIDE
            ours_text, right_text = (" ".join(f"{value:.5g}" for value in texel) for texel in (ours, right))
            place = f"{buffer.kind.name.lower()} {buffer.binding}, plane {plane}, ({x}, {y})"
            yield f"{place}: {ours_text}, not {right_text}"
