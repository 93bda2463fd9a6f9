#!/usr/bin/env python3
"""Draws random pipelines of all graphics stages with ACO's code and with ours, and compares frames and feedback.

ACO's code runs under RADV, as on-radv takes it. Ours runs in `wavesmith draw`, or with --layer under that RADV too,
which must then be of Mesa 26.2. There our shaders cull triangles on every target, and ACO's do not.
ACO gets a plainer form of each pipeline, since it miscompiles some 16-bit, 64-bit and indexed varyings.
Where the two differ, ACO is asked for another chip, and then lavapipe.
"""

import argparse
import array
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / folder) for folder in ("runners", "random", "scenes")]

from run import STAGES, STORAGE_BYTES, TARGETS, Result, Scene, differences, draw, layer_settings, on_lavapipe, texels_of
from stages import TOPOLOGIES, Pipeline, generate
from varyings import CAPTURE_BUFFERS

SIDE, BATCH, LARGEST_SUM = 8, 100, 128
FORMATS = {"FORMAT_R32G32B32A32_UINT": 107, "FORMAT_R32G32B32A32_SFLOAT": 109}
CAPTURE_BYTES = STORAGE_BYTES // CAPTURE_BUFFERS
PATCH_LIST = 10
PLAIN_ACO = "RADV_DEBUG=nonggc,nocache"
WITH_ACO, EMPTY, WITH_LAVAPIPE = "agree with ACO", "also do but draw nothing", "agree only with lavapipe"
ELSEWHERE, UNJUDGED = "agree with ACO for another chip", "crash ACO"
SAME_VERTICES = "capture lavapipe's vertices where ACO does not"
CRASHES = "Segmentation fault", "Floating point exception"
PASSES = [WITH_ACO, EMPTY, ELSEWHERE, WITH_LAVAPIPE, SAME_VERTICES, UNJUDGED]


def line(name: str, *words: int) -> str:
    return " ".join([name, *map(str, words)])


def scene_of(p: Pipeline) -> Scene:
    lines = [line("shader", STAGES[name], *array.array("I", module)) for name, module in p.modules.items()]
    lines += [line("size", SIDE, SIDE), line("colours", *FORMATS.values()), line("push", *p.push)]
    lines += [line("topology", list(TOPOLOGIES).index(p.topology) if p.topology else PATCH_LIST)]
    lines += [line("patchControlPoints", p.patch_points), line("cullMode", ["none", "front", "back"].index(p.cull))]
    lines += ["capture"] * bool(p.strides) + [line("draw_mesh" if "mesh" in p.names else "draw", p.count), "finish\n"]
    last = {"size": [str(SIDE)] * 2, "colours": list(FORMATS), "tolerance": [str(p.tolerance)]}
    return Scene(f"seed {p.seed} ({' '.join(p.names)})", "\n".join(lines), last)


def on_radv(arguments: argparse.Namespace, target: str, scenes: list[Scene], *settings: str) -> Iterator[Result | str]:
    runner = arguments.build / "tests/scenes/runner_scenes"
    return draw([TESTS / "layer/on-radv", arguments.build, target, *settings, runner], {}, scenes)


def with_layer(arguments: argparse.Namespace, target: str, scenes: list[Scene]) -> Iterator[Result | str]:
    return on_radv(arguments, target, scenes, *layer_settings(arguments.build), "RADV_PERFTEST=nggc")


def with_command(arguments: argparse.Namespace, target: str, p: Pipeline, folder: Path) -> Result | str:
    folder.mkdir(parents=True, exist_ok=True)
    files = {f"{name}.spv": module for name, module in p.modules.items()}
    options = [*files, "-o", "frame.png", "--target", target, "--size", f"{SIDE}x{SIDE}", "--clear", "0,0,0,0"]
    options += ["--validate", "--depth", "always", "--cull", p.cull, "--push", "push"]
    options += ["--groups" if "mesh" in p.names else "--count", str(p.count)]
    options += ["--topology", p.topology] * bool(p.topology)
    options += ["--patch-points", str(p.patch_points)] * bool(p.patch_points)
    for i, name in enumerate(FORMATS):
        options += ["--color", f"{i}={name.removeprefix('FORMAT_').lower()}", "--save", f"{i}={name}"]
    for buffer in p.strides:
        options += ["--capture", f"{buffer}:{CAPTURE_BYTES}=buffer{buffer}"]
    files |= {"push": array.array("I", p.push).tobytes(), "options": " ".join(options).encode()}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    command = [arguments.build / "wavesmith", "draw", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode:
        return done.stderr.decode().strip() or f"it ended with {done.returncode}"
    buffers = [(folder / f"buffer{i}").read_bytes() if i in p.strides else b"" for i in range(CAPTURE_BUFFERS)]
    planes = [texels_of(name, (folder / name).read_bytes(), SIDE * SIDE) for name in FORMATS]
    return Result({}, b"".join(data.ljust(CAPTURE_BYTES, b"\0") for data in buffers), planes)


def turn_triangles(p: Pipeline, result: Result) -> Result:
    """ACO captures the odd triangles of a geometry shader's strip as if their last vertex provoked."""
    storage = bytearray(result.storage)
    for buffer, stride in p.strides.items() if "geom" in p.names and p.corners == 3 else ():
        for start in range(buffer * CAPTURE_BYTES, (buffer + 1) * CAPTURE_BYTES - 3 * stride + 1, 3 * stride):
            twice = 2 * storage[start : start + 3 * stride]
            storage[start : start + 3 * stride] = min(twice[i * stride : (i + 3) * stride] for i in range(3))
    return Result(result.counts, bytes(storage), result.planes)


def scale_sums(result: Result, model: Result) -> Result:
    """Far outside a thin triangle, both the sums and their errors grow."""
    scales = [max(1, *(abs(value) / LARGEST_SUM for value in texel)) for texel in model.planes[1]]
    sums = [tuple(value / scale for value in texel) for texel, scale in zip(result.planes[1], scales)]
    return Result(result.counts, result.storage, [result.planes[0], sums])


def difference(p: Pipeline, scene: Scene, found: Result | str, wanted: Result | str) -> str:
    if isinstance(wanted, str) or isinstance(found, str):
        return found if isinstance(found, str) else f"the witness failed: {wanted}"
    return next(differences(scene, *(scale_sums(turn_triangles(p, each), wanted) for each in (found, wanted))), "")


def with_frame_apart(arguments: argparse.Namespace, target: str, p: Pipeline, first: Result) -> Result | str:
    """Transform feedback should not change the frame, but with ACO it sometimes does."""
    scene = scene_of(generate(p.seed, p.dropped, is_plain=True, may_capture=False))
    second = next(on_radv(arguments, target, [scene], PLAIN_ACO))
    return second if isinstance(second, str) else Result(first.counts, first.storage, second.planes)


def captured_vertices(p: Pipeline, result: Result) -> list[set[bytes]]:
    buffers = {i: result.storage[i * CAPTURE_BYTES : (i + 1) * CAPTURE_BYTES] for i in p.strides}
    return [{buffers[i][at : at + size] for at in range(0, CAPTURE_BYTES, size)} for i, size in p.strides.items()]


def outvotes_aco(p: Pipeline, ours: Result, lavapipe: Result | str, aco: Result | str) -> bool:
    """Vulkan fixes a patch's vertices, but not its triangles, their order or their first vertices, and lavapipe's are
    not the simulator's. So it can only vouch for which vertices are captured."""
    if "tese" not in p.names or isinstance(lavapipe, str) or isinstance(aco, str):
        return False
    return captured_vertices(p, ours) == captured_vertices(p, lavapipe) != captured_vertices(p, aco)


def judge(arguments: argparse.Namespace, target: str, p: Pipeline, ours: Result | str, theirs: Result | str) -> str:
    """One of PASSES, or what is wrong."""
    scene = scene_of(p)
    if p.strides and isinstance(theirs, Result) and difference(p, scene, ours, theirs):
        theirs = with_frame_apart(arguments, target, p, theirs)
    if not (problem := difference(p, scene, ours, theirs)):
        return WITH_ACO if any(map(any, theirs.planes[0])) or any(theirs.storage) else EMPTY
    if isinstance(ours, Result):
        for other in (other for other in TARGETS if other != target):
            if not difference(p, scene, ours, next(on_radv(arguments, other, [scene], PLAIN_ACO))):
                return ELSEWHERE
        lavapipe = next(on_lavapipe(arguments.build, [scene]))
        if not difference(p, scene, ours, lavapipe):
            return WITH_LAVAPIPE
        if outvotes_aco(p, ours, lavapipe, theirs):
            return SAME_VERTICES
        if theirs in CRASHES:
            return UNJUDGED
    return f"{scene.name}: {target}: {problem}"


def outcomes(arguments: argparse.Namespace, target: str, pipelines: list[Pipeline], folder: Path) -> list[str]:
    commands = (with_command(arguments, target, p, folder / str(p.seed)) for p in pipelines)
    ours = list(with_layer(arguments, target, list(map(scene_of, pipelines))) if arguments.layer else commands)
    plain = [generate(p.seed, p.dropped, is_plain=True) for p in pipelines]
    theirs = on_radv(arguments, target, list(map(scene_of, plain)), PLAIN_ACO)
    return [judge(arguments, target, *each) for each in zip(plain, ours, theirs)]


def shrink(arguments: argparse.Namespace, target: str, p: Pipeline, folder: Path) -> Iterator[str]:
    """Drops each varying that the failure can do without."""
    for varying in [varying for interface in reversed(p.interfaces) for varying in interface]:
        smaller = generate(p.seed, p.dropped | {varying.seed})
        p = p if outcomes(arguments, target, [smaller], folder)[0] in PASSES else smaller
    yield from outcomes(arguments, target, [p], folder)
    yield from (f"    {name}: {varying}" for name, interface in zip(p.names, p.interfaces) for varying in interface)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--target", help="by default the seeds take turns on three")
    parser.add_argument("--layer", action="store_true")
    parser.add_argument("--shrink", action="store_true", help="find the varyings that a failure needs")
    parser.add_argument("--keep", type=Path, help="a folder for the modules and options that `wavesmith draw` gets")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=TESTS.parent / "build-test")
    arguments = parser.parse_args()
    counts = Counter()
    every = range(arguments.first, arguments.first + arguments.count)
    for start in range(0, len(every), BATCH * len(TARGETS)):
        for turn in range(min(len(TARGETS), len(every) - start)):
            seeds = every[start + turn : start + BATCH * len(TARGETS) : len(TARGETS)]
            target, pipelines = arguments.target or TARGETS[seeds.start % len(TARGETS)], list(map(generate, seeds))
            with tempfile.TemporaryDirectory() as scratch:
                folder = arguments.keep or Path(scratch)
                for p, outcome in zip(pipelines, outcomes(arguments, target, pipelines, folder)):
                    counts[outcome if outcome in PASSES else "differ"] += 1
                    if outcome not in PASSES:
                        lines = shrink(arguments, target, p, folder) if arguments.shrink else [outcome]
                        print(*lines, sep="\n", flush=True)
    print(f"Of {len(every)} pipelines,", ", ".join(f"{counts[name]} {name}" for name in [*PASSES, "differ"]))
    return 1 if counts["differ"] or counts[WITH_ACO] < len(every) / 2 else 0


if __name__ == "__main__":
    sys.exit(main())
