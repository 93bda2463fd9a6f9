#!/usr/bin/env python3
"""Draws a file's scenes through Vulkan, on RADV over the simulator and on lavapipe, and compares what they make.

A file has sections. [common] is GLSL that starts every shader. [NAME.vert] is a shader, and so with tesc, tese, geom,
task, mesh and frag. [every scene] has lines that start each scene, and [scene NAME] is one. In a scene, # starts a
comment. Lines with alternatives, as in `lineWidth 1. | 3.`, make one scene from the first of each, one from the second,
and so on.

  shaders NAME...       of the draws that follow
  SETTING VALUE...      state.c lists them. One named as a member of Vulkan's struct runs on into the later members.
                        A value is a whole number, a float with its point, or Vulkan's constant without VK_ and _EXT
  storage, vertices, indices, texels VALUE...
                        fill set 0's binding 0, every vertex binding, 32-bit indices, and binding 1's RGBA8 `texture`
  draw, draw_indexed, draw_mesh NUMBER...   with Vulkan's arguments; a count that is not given is 1
  draw_indirect COUNT   reads its arguments from `indices`
  capture               transform feedback writes its four buffers to the quarters of `storage`
  store_colour          the first colour target is copied to `storage` at the end
  count NAME...         compares these of COUNTS
  tolerance REAL, strays COUNT              how far a value may be from lavapipe's, and how many texels may be further
  floats                `storage` is compared as floats, within the tolerance
  expect VALUE...       `storage` starts so. Lavapipe is not asked
  targets, compilers NAME...                those that draw it. The compilers are aco, by default, and wavesmith
  falls_back            the layer must leave it to ACO: see ../layer/graphics.py
"""

import argparse
import functools
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "runners"))

from glsl import translate

STAGES = {"vert": 1, "tesc": 2, "tese": 4, "geom": 8, "frag": 16, "task": 64, "mesh": 128}
COUNTS = """samples vertices primitives vertex geometry geometry_primitives clipper clipped fragment patches
    evaluation""".split()
TARGETS = ["gfx1030", "gfx1100", "gfx1201"]
OWN_LINES = {"tolerance", "strays", "floats", "expect", "targets", "compilers", "falls_back"}
STORAGE_BYTES, LARGEST_TEXEL = 1 << 16, 16
FEWEST_VALUES = 4  # that a scene must make, to be a test of anything


@dataclass
class Scene:
    name: str
    script: str
    last: dict[str, list[str]]  # the values of each name's last line

    def get(self, name: str, default: str = "") -> list[str]:
        return self.last.get(name, default.split())

    def planes(self) -> list[str]:
        colours = [name for name in self.get("colours", "FORMAT_R8G8B8A8_UNORM") if name != "FORMAT_UNDEFINED"]
        depth = [name.removesuffix("_S8_UINT") for name in self.get("depth_format")]
        return colours + depth + ["FORMAT_S8_UINT"] * len(self.get("stencil_format"))

    def extent(self) -> tuple[int, int, int]:
        width, height = self.get("size", "32 32")
        return int(width), int(height), int(self.get("layers", "1")[0])


class File:
    def __init__(self, path: Path, header: Path) -> None:
        parts = re.split(r"^\[([\w. -]+)\]\n", path.read_text(), flags=re.M)
        self.sections = dict(zip(parts[1::2], parts[2::2]))
        constants = re.findall(r"^ +VK_(\w+?)(?:_EXT|_KHR)? = (\d\w*),", header.read_text(), re.M)
        self.constants = {name: int(value, 0) for name, value in constants}

    def word(self, text: str) -> int:
        if text in self.constants:
            return self.constants[text]
        return struct.unpack("I", struct.pack("f", float(text)))[0] if "." in text else int(text, 0) & 0xFFFFFFFF

    @functools.cache
    def shader(self, name: str) -> str:
        text = self.sections.get("common", "") + self.sections[name]
        extensions = re.findall(r"^#extension.*\n", text, re.M)  # they must come before any declaration
        module = translate("#version 460\n" + "".join(extensions) + re.sub(r"(?m)^#extension.*", "", text), name[-4:])
        return f"shader {STAGES[name[-4:]]} {' '.join(str(word) for word, in struct.iter_unpack('I', module))}"

    def command(self, name: str, values: list[str]) -> str:
        if name == "shaders":
            return "\n".join([name, *map(self.shader, values)])
        return " ".join([name, *(str(self.word(value)) for value in values if name != "count")])

    def scenes(self, pattern: str) -> Iterator[Scene]:
        for title, text in self.sections.items():
            if not title.startswith("scene ") or not re.search(pattern, title[6:]):
                continue
            lines = [line.split("#")[0].split() for line in (self.sections.get("every scene", "") + text).splitlines()]
            choices = [(line[0], " ".join(line[1:]).split("|")) for line in lines if line]
            count = max(len(each) for _, each in choices)
            for i in range(count):
                chosen = [[name, *each[i % len(each)].split()] for name, each in choices]
                script = [self.command(name, values) for name, *values in chosen if name not in OWN_LINES]
                name = title[6:] + f" ({i + 1})" * (count > 1)
                yield Scene(name, "\n".join([*script, "finish\n"]), {line[0]: line[1:] for line in chosen})


@dataclass
class Result:
    counts: dict[str, int]
    storage: bytes
    planes: list[list[tuple[float, ...]]]


def channels_of(name: str) -> list[int]:
    """Their bits, from the lowest."""
    widths = [int(bits) for bits in re.findall(r"[RGBAEDS](\d+)", name.split("_")[1])]
    return widths[::-1] if "_PACK" in name else widths


def has_reals(name: str) -> bool:
    return "SFLOAT" in name


def texels_of(name: str, data: bytes, count: int) -> list[tuple[float, ...]]:
    """Signed floats are given as their values, and all else as whole numbers."""
    widths = channels_of(name)
    size = sum(widths) // 8
    if has_reals(name):
        return list(struct.iter_unpack({16: "e", 32: "f"}[widths[0]] * len(widths), data[: size * count]))
    starts = [sum(widths[:i]) for i in range(len(widths))]
    signs = [1 << bits - 1 if "SNORM" in name else 0 for bits in widths]
    wholes = (int.from_bytes(data[at : at + size], "little") for at in range(0, size * count, size))
    fields = list(zip(starts, widths, signs))
    return [tuple((whole >> start) % (1 << bits) ^ sign for start, bits, sign in fields) for whole in wholes]


def draw(command: list[str | Path], environment: dict[str, str], scenes: list[Scene]) -> Iterator[Result | str]:
    """Yields each scene's result, or why it has none."""
    while scenes:
        script = "".join(scene.script for scene in scenes).encode()
        done = subprocess.run(command, input=script, capture_output=True, env=os.environ | environment, check=False)
        data = done.stdout
        while scenes:
            scene, scenes = scenes[0], scenes[1:]
            width, height, layers = scene.extent()
            count, start = width * height * layers, 4 * len(COUNTS) + STORAGE_BYTES
            end = start + len(scene.planes()) * count * LARGEST_TEXEL
            if len(data) < end:
                yield done.stderr.decode(errors="replace").strip() or f"the runner ended with {done.returncode}"
                break
            starts = range(start, end, count * LARGEST_TEXEL)
            planes = [texels_of(name, data[at:end], count) for name, at in zip(scene.planes(), starts)]
            counts = dict(zip(COUNTS, struct.unpack_from(f"{len(COUNTS)}I", data)))
            yield Result(counts, data[4 * len(COUNTS) : start], planes)
            data = data[end:]


def margins(name: str, tolerance: float) -> list[float]:
    if has_reals(name):
        return [tolerance] * 4
    return [0 if "INT" in name else 1 + tolerance * (1 << bits) * ("NORM" in name) for bits in channels_of(name)]


def differences(scene: Scene, found: Result, wanted: Result) -> Iterator[str]:
    tolerance = float(scene.get("tolerance", "0.004")[0])
    width, height, _ = scene.extent()
    for name in scene.get("count"):
        if found.counts[name] != wanted.counts[name]:
            yield f"the count of {name} is {found.counts[name]}, not {wanted.counts[name]}"
    if found.storage != wanted.storage:
        kind, margin = ("f", tolerance) if "floats" in scene.last else ("I", 0)
        words = zip(struct.iter_unpack(kind, found.storage), struct.iter_unpack(kind, wanted.storage))
        wrong = (f"storage[{i}] is {a}, not {b}" for i, ((a,), (b,)) in enumerate(words) if not abs(a - b) <= margin)
        yield from (line for line, _ in zip(wrong, range(3)))
    for name, ours, theirs in zip(scene.planes(), found.planes, wanted.planes):
        limits = margins(name, tolerance)
        strays = [
            f"({i % width}, {i // width % height}, {i // width // height}) is {a}, not {b}"
            for i, (a, b) in enumerate(zip(ours, theirs))
            if a != b and not all(abs(x - y) <= limit for x, y, limit in zip(a, b, limits))
        ]
        if len(strays) > int(scene.get("strays", "0")[0]):
            yield f"{len(strays)} texels of {name} differ: {'; '.join(strays[:3])}"


def on_lavapipe(build: Path, scenes: list[Scene]) -> Iterator[Result | str]:
    lavapipe = {"VK_DRIVER_FILES": str(build / "mesa/lavapipe.json"), "MESA_SHADER_CACHE_DISABLE": "true"}
    quick_start = {"LP_NUM_THREADS": "0", "GALLIVM_PERF": "nopt", "NODEVICE_SELECT": "1"}
    return draw([build / "tests/scenes/runner_scenes"], lavapipe | quick_start, scenes)


def references(arguments: argparse.Namespace, file: File, scenes: list[Scene]) -> Iterator[Result | str]:
    drawn = on_lavapipe(arguments.build, [scene for scene in scenes if "expect" not in scene.last])
    for scene in scenes:
        if "expect" in scene.last:
            yield Result({}, b"".join(struct.pack("I", file.word(value)) for value in scene.get("expect")), [])
            continue
        result = next(drawn)
        if not isinstance(result, str):
            values = len(set(result.storage)) + sum(len(set(plane)) - 1 for plane in result.planes)
            result = result if values >= FEWEST_VALUES else "next to nothing is drawn"
        yield result


def layer_settings(build: Path) -> list[str]:
    layer = [f"VK_ADD_LAYER_PATH={build}/wavesmith_layer.json", "VK_INSTANCE_LAYERS=VK_LAYER_WAVESMITH_compiler"]
    return [*layer, "WAVESMITH_FALLBACK=never"]


def problems(
    arguments: argparse.Namespace, target: str, compiler: str, cases: list[tuple[Scene, Result]]
) -> Iterator[str]:
    settings = layer_settings(arguments.build) if compiler == "wavesmith" else []
    command = [TESTS / "layer/on-radv", arguments.build, target, *settings, arguments.runner]
    with tempfile.NamedTemporaryFile("r") as log:
        results = draw(command, {"WAVESMITH_SIM_LOG": log.name}, [scene for scene, _ in cases])
        for (scene, wanted), found in zip(cases, results):
            lines = [found] if isinstance(found, str) else differences(scene, found, wanted)
            yield from (f"{scene.name}: {target}, {compiler}: {line}" for line in lines)
        stages = [line for line in map(json.loads, log) if line["stage"] != "compute" and line["cycles"]]
    if not any(line["rules"] == {"aco": "aco", "wavesmith": "all"}[compiler] for line in stages):
        yield f"{target}, {compiler}: the simulator's log has no draw with this compiler's code"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="the scenes whose names match")
    parser.add_argument("--target", help="in place of each scene's own")
    parser.add_argument("--compiler", choices=("aco", "wavesmith"), help="likewise")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=TESTS.parent / "build-test")
    parser.add_argument("--header", type=Path, default=Path("/usr/include/vulkan/vulkan_core.h"))
    arguments = parser.parse_args()
    arguments.runner = arguments.build / "tests/scenes/runner_scenes"
    file = File(arguments.file, arguments.header)
    scenes = list(file.scenes(arguments.only))
    failures, cases = [], {}
    for scene, wanted in zip(scenes, references(arguments, file, scenes)):
        if isinstance(wanted, str):
            failures.append(f"{scene.name}: lavapipe: {wanted}")
            continue
        for target in [arguments.target] if arguments.target else scene.get("targets") or TARGETS:
            for compiler in [arguments.compiler] if arguments.compiler else scene.get("compilers", "aco"):
                cases.setdefault((target, compiler), []).append((scene, wanted))
    for (target, compiler), chosen in cases.items():
        failures += problems(arguments, target, compiler, chosen)
    print(*failures, f"{len(scenes)} scenes, {len(failures)} problems", sep="\n")
    return 1 if failures or not scenes else 0


if __name__ == "__main__":
    sys.exit(main())
