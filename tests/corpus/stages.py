"""What a module needs besides buffers: images and samplers, and for a vertex or fragment shader a whole draw."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import views
from glsl import translate
from reflect import UNSIZED_DESCRIPTORS, Layout, Module, Resource
from runners import BufferKind
from spirv_names import ENUMS
from views import Attribute, Draw, Image, Sampler, Shape, Stage, View

FRAME_SIDE = 16
VERTICES = 6  # shaders that draw rectangles index a table with the vertex
HALF_FORMATS = {1: 76, 2: 83, 4: 97}  # VkFormat, by channels
CUBE, TEXEL_BUFFER, INPUT_ATTACHMENT = 3, 5, 6  # SPIR-V's Dim
SHAPES = {0: (Shape.ROW, Shape.ROWS), 2: (Shape.VOLUME,) * 2, CUBE: (Shape.CUBE,) * 2}
FORMAT_NAMES = {number: name for name, number in ENUMS["ImageFormat"].items()}


def wide_format(kind: str, channels: int) -> int:
    """The VkFormat with 32-bit channels."""
    return 98 + 3 * (channels - 1) + ("uint", "int", "float").index(kind)


@functools.cache
def numbers(code: str, count: int) -> Layout:
    size = 2 if code == "e" else 4
    return Layout([(size * i, code) for i in range(count)], size * count)


def kind_of(module: Module, scalar: int) -> str:
    op, operands = module.declarations[scalar]
    return "float" if op == "TypeFloat" else "int" if operands[1] else "uint"


def image_resource(module: Module, operands: list[int], combined: bool) -> tuple[BufferKind, Image, Layout]:
    """Channels are 32-bit whatever the declared format, so that no rounding hides a difference."""
    scalar, dim, _, arrayed, multisample, sampled, declared = operands[:7]
    stored, letters = sampled == 2, re.fullmatch(r"(Rg?)(8|16|32)\D*", FORMAT_NAMES[declared])
    channels = len(letters[1]) if letters else 4
    plain = (Shape.MULTISAMPLE, Shape.MULTISAMPLES) if multisample else (Shape.PLANE, Shape.PLANES)
    shape = SHAPES.get(dim, plain)[arrayed]
    side = 8 if dim in (2, CUBE) else 32 if stored else 16
    depth = (6 if dim == CUBE else 4 if dim == 2 else 1) * (1 + arrayed)
    size = (side, 1 if dim == 0 else side, depth)
    levels = 1 if stored or multisample or dim == TEXEL_BUFFER else 3
    image = Image(wide_format(kind_of(module, scalar), channels), shape, size, levels)
    if dim == TEXEL_BUFFER:
        kind = BufferKind.STORAGE_TEXELS if stored else BufferKind.UNIFORM_TEXELS
    elif stored:
        kind = BufferKind.INPUT_ATTACHMENT if dim == INPUT_ATTACHMENT else BufferKind.STORAGE_IMAGE
    else:
        kind = BufferKind.IMAGE_AND_SAMPLER if combined else BufferKind.SAMPLED_IMAGE
    return kind, image, numbers("f" if kind_of(module, scalar) == "float" else "I", channels * image.texel_count())


def opaque_resources(module: Module) -> Iterator[Resource]:
    places = {}
    # Real shaders sample under divergent conditions, where an implicit LOD is undefined.
    lods = (0, 0 if module.model == ENUMS["ExecutionModel"]["Fragment"] else 15)
    for variable, _, type in module.variables("UniformConstant"):
        op, operands = module.declarations[type]
        count = 1
        if op in ("TypeArray", "TypeRuntimeArray"):
            count = module.length(operands) or UNSIZED_DESCRIPTORS
            op, operands = module.declarations[operands[0]]
        place = (module.decoration(variable, "DescriptorSet") or 0, module.decoration(variable, "Binding") or 0)
        sampler = Sampler(wrap=(views.EDGE if place[1] % 2 else views.REPEAT,) * 3, compare=views.LESS, lods=lods)
        kind, image, layout = BufferKind.SAMPLER, Image(), numbers("I", 1)
        if op != "TypeSampler":
            combined = op == "TypeSampledImage"
            kind, image, layout = image_resource(
                module, module.declarations[operands[0]][1] if combined else operands, combined
            )
        places[place] = Resource(kind, *place, count, layout, View(image, sampler))
    yield from places.values()


class Slot(NamedTuple):
    """A vector at one location of a stage's interface."""

    location: int
    component: int
    kind: str
    channels: int

    def declaration(self, direction: str, name: str) -> str:
        type = self.kind if self.channels == 1 else f"{self.kind[0].strip('f')}vec{self.channels}"
        flat = "flat " * (self.kind != "float")
        return f"layout(location = {self.location}, component = {self.component}) {flat}{direction} {type} {name};\n"


def vectors(module: Module, type: int) -> Iterator[tuple[str, int]]:
    op, operands = module.declarations[type]
    if op == "TypeVector":
        yield kind_of(module, operands[0]), operands[1]
    elif op in ("TypeInt", "TypeFloat"):
        yield kind_of(module, type), 1
    else:
        repeats = operands[1] if op == "TypeMatrix" else module.length(operands) or 1
        for member in operands if op == "TypeStruct" else [operands[0]] * repeats:
            yield from vectors(module, member)


def interface(module: Module, storage: str) -> list[Slot]:
    slots = []
    for variable, _, type in module.variables(storage):
        first = module.decoration(variable, "Location")
        first = module.decoration(type, "Location", 0) if first is None else first
        if first is not None and not module.decoration(variable, "Index"):
            component = module.decoration(variable, "Component") or 0
            slots += [Slot(at, component, *vector) for at, vector in zip(itertools.count(first), vectors(module, type))]
    return sorted(slots)


def target(number: int, kind: str, channels: int, halves: bool = False) -> Resource:
    """No format has three channels, and a fourth that is not written would be garbage. So those get two."""
    channels = 2 if channels == 3 else channels
    image = Image(HALF_FORMATS[channels] if halves else wide_format(kind, channels), size=(FRAME_SIDE, FRAME_SIDE, 1))
    layout = numbers("e" if halves else "f" if kind == "float" else "I", channels * FRAME_SIDE**2)
    return Resource(BufferKind.COLOUR, 0, number, 1, layout, View(image))


def feeder(slots: list[Slot]) -> bytes:
    """A vertex shader of two triangles in perspective, with moderate floats and small integers at each location."""
    head = "#version 450\nconst vec3 corners[] = {{-1, -1, 1}, {-2, 1.5, 2}, {1, -0.75, 1}, {1, 1, 1}};\n"
    body = "int v = gl_VertexIndex;\ngl_Position = vec4(corners[v].xy, 0.5, corners[v].z);\n"
    for i, slot in enumerate(slots):
        head += slot.declaration("out", f"slot{i}")
        whole = f"(ivec4(1, 2, 4, 6) * (v * v + {i}) + ivec4(3, 1, 7, 5) * v + {i}) % 11"
        value = f"vec4({whole}) / 8 + 0.03" if slot.kind == "float" else f"{slot.kind[0]}vec4(({whole}) % 3)"
        body += f"slot{i} = ({value}).{'xyzw'[: slot.channels]};\n"
    return translate(f"{head}void main() {{\n{body}}}\n", "vert")


def viewer(slots: list[Slot]) -> bytes:
    """A fragment shader that shows its position and the sums of its inputs."""
    head = "#version 450\nlayout(location = 0) out vec4 targets[8];\n"
    body = "vec4 sums[8];\nfor (int i = 0; i < 8; i++) sums[i] = gl_FragCoord * float(i == 7);\n"
    for i, slot in enumerate(slots):
        head += slot.declaration("in", f"slot{i}")
        body += f"sums[{i % 7}].{'xyzw'[: slot.channels]} += slot{i};\n"
    return translate(f"{head}void main() {{\n{body}targets = sums;\n}}\n", "frag")


def fragment_draw(module: Module) -> tuple[Draw, list[Resource]]:
    outputs = {slot.location: slot for slot in interface(module, "Output") or [Slot(0, 0, "float", 4)]}
    is_dual = any(module.decoration(variable, "Index") for variable, _, _ in module.variables("Output"))
    blend = views.BLEND_DUAL if is_dual else views.NO_BLEND
    draw = Draw(Stage.FRAGMENT, feeder(interface(module, "Input")), 4, topology=views.STRIP, blend=blend)
    return draw, [target(s.location, s.kind, s.component + s.channels, s.kind == "float") for s in outputs.values()]


def vertex_draw(module: Module) -> tuple[Draw, list[Resource]]:
    inputs = interface(module, "Input")
    attributes = {s.location: Attribute(s.location, wide_format(s.kind, 4), 16 * s.location) for s in inputs}
    stride = 16 * (max(attributes, default=0) + 1)
    row = [(16 * s.location + 4 * i, "f" if s.kind == "float" else "I") for s in inputs for i in range(4)]
    layout = Layout([(stride * vertex + at, code) for vertex in range(VERTICES) for at, code in row], stride * VERTICES)
    draw = Draw(Stage.VERTEX, viewer(interface(module, "Output")), VERTICES, 2, attributes=tuple(attributes.values()))
    targets = [target(number, "float", 4) for number in range(8)]
    return draw, [Resource(BufferKind.VERTICES, 0, 0, 1, layout, View(stride=stride)), *targets]


def surroundings(module: Module) -> tuple[Draw | None, list[Resource]]:
    models = ENUMS["ExecutionModel"]
    makers = {models["Vertex"]: vertex_draw, models["Fragment"]: fragment_draw}
    draw, resources = makers[module.model](module) if module.model in makers else (None, [])
    return draw, [*opaque_resources(module), *resources]
