#!/usr/bin/env python3
"""Traces the example's scene through the layer, on RADV over the simulator, and compares it with lavapipe.

Usage: test_scenes.py BUILD [TARGET...]. It also compares modelled cycles with ACO's, on the first target.
Mesa 25.0 cannot build structures on the simulator's RDNA4, so that is a default target only with $RADV_ICD.
"""

import itertools
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples/rays"
ON_RADV = HERE.parent / "layer/on-radv"
RUNNER = "tests/rays/runner_rays"
MOST_CYCLES = 1.05  # of ACO's, over all jobs that are timed
TOLERANCE = 0.01

MISSES = "sky.rmiss light.rmiss"
SHADED = f"{MISSES} matte.rchit matte.rchit+holes.rahit"
FLAT = "camera.rgen sky.rmiss flat.rchit flat.rchit+holes.rahit"


@dataclass
class Job:
    name: str
    way: str
    width: int
    height: int
    groups: str
    strays: int = 0  # pixels at edges, where the two may differ
    is_timed: bool = False
    depth: int = 1


JOBS = [
    Job("recursion", "direct", 32, 32, f"camera.rgen {SHADED} mirror.rchit+sphere.rint", 3, True),
    Job("shadows", "direct", 32, 32, f"camera.rgen {SHADED} matte.rchit+sphere.rint", 2, True),
    Job("first hits", "direct", 32, 32, f"{FLAT} flat.rchit+sphere.rint", 1, True),
    Job("queries", "query", 32, 32, "shadows.comp", 2, True),
    Job("flags", "query", 16, 16, "flags.comp", 1),
    Job("thicket", "query", 8, 8, "thicket.comp"),
    Job("calls", "libraries", 13, 9, f"bounces.rgen {SHADED} relay.rchit+sphere.rint outer.rcall inner.rcall", 1),
    Job("no payload", "indirect", 11, 7, f"prefilled.rgen {MISSES} aside.rchit flat.rchit flat.rchit+sphere.rint"),
    Job("built-ins", "direct", 16, 16, f"camera.rgen {MISSES} late.rchit late.rchit relay.rchit+sphere.rint", 1),
    Job("reports", "indirect2", 13, 13, f"{FLAT} flat.rchit+odd.rahit+shells.rint"),
    Job("one row", "direct", 70, 1, f"{FLAT} flat.rchit+sphere.rint"),
]

# Ways and sizes of launches. The last two have more tiles than 16 bits count, and than an indirect one has workgroups.
SHAPES = [("direct", 19, 9, 3), ("indirect", 19, 9, 3), ("indirect2", 70, 1, 2), ("direct", 5, 0, 5)]
SHAPES += [("indirect", 5, 0, 5), ("direct", 1, 262144, 1), ("indirect", 1, 2, 66000)]

# What sends a job to ACO: a target, a setting, and words of the reason. Mesa has moved emulate_rt between variables.
PROBE = next(job for job in JOBS if job.name == "reports")
GENERATED = "EXTENSION=VK_EXT_device_generated_commands"
GUARDS = [
    ("gfx1100", GENERATED, PROBE, "device-generated"),
    ("gfx1100", "EXTENSION=VK_EXT_pipeline_library_group_handles", replace(PROBE, way="libraries"), "librar"),
    ("gfx1100", "RADV_PERFTEST=emulate_rt RADV_DEBUG=emulate_rt RADV_EXPERIMENTAL=emulate_rt", PROBE, "not those"),
    ("gfx1201", "RADV_DEBUG=bvh4", PROBE, "not those"),
]


def translate_all(folder: Path) -> None:
    parts = re.split(r"^\[([\w.]+)\]\n", (HERE / "shaders.glsl").read_text(), flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2]))
    common = sections.pop("common")
    for name, text in sections.items():
        head = "#version 460\n#extension GL_EXT_ray_query : require\n"
        head += "" if name.endswith(".comp") else "#extension GL_EXT_ray_tracing : require\n"
        (folder / name).write_text(head + (text if name == "bystander.comp" else common + text))
    for path in [*(folder / name for name in sections), *EXAMPLE.glob("*.r*")]:
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", path, "-o", folder / f"{path.name}.spv"]
        subprocess.run(command, check=True)


def draw(command: list, environment: dict, folder: Path, jobs: list[Job]) -> list[list[tuple]]:
    words = ["bystander.comp.spv"]
    for job in jobs:
        groups = re.sub(r"\.\w+", r"\g<0>.spv", job.groups).split()
        words += [job.way, *map(str, (job.width, job.height, job.depth)), *groups, "--"]
    output = subprocess.check_output([*command, *words], cwd=folder, env=os.environ | environment)
    pixels = struct.iter_unpack("4f", output)
    return [[next(pixels) for _ in range(job.width * job.height * job.depth)] for job in jobs]


def differences(job: Job, found: list[tuple], wanted: list[tuple]) -> list[str]:
    if len(set(wanted)) < (2 if job.name == "thicket" else 10):
        return [f"{job.name}: lavapipe draws next to nothing"]
    margin = 0 if job.name == "thicket" else TOLERANCE
    strays = [
        f"pixel {i} is {ours}, not {theirs}"
        for i, (ours, theirs) in enumerate(zip(found, wanted))
        if not all(abs(a - b) <= margin for a, b in zip(ours, theirs))
    ]
    return [f"{job.name}: {len(strays)} differ: {'; '.join(strays[:3])}"] if len(strays) > job.strays else []


def with_layer(build: Path, log: Path) -> list[str]:
    layer = [f"VK_ADD_LAYER_PATH={build}/wavesmith_layer.json", "VK_INSTANCE_LAYERS=VK_LAYER_WAVESMITH_compiler"]
    return [*layer, f"WAVESMITH_LAYER_LOG={log}"]


def check_guards(build: Path, folder: Path, target: str, wanted: list[tuple]) -> list[str]:
    problems, log = [], folder / "guard.layer"
    start = [ON_RADV, build, target, *with_layer(build, log)]
    for setting, job, cause in (guard[1:] for guard in GUARDS if guard[0] == target):
        log.write_text("")
        (picture,) = draw([*start, *setting.split(), build / RUNNER], {}, folder, [job])
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        reasons = [line.get("reason", "ours") for line in lines if line["kind"] == "ray tracing"]
        if not reasons or not all(cause in reason for reason in reasons):
            problems.append(f"{setting}: the pipelines are {reasons}")
        problems += [f"{setting}: {line}" for line in differences(job, picture, wanted)]
        if setting == GENERATED:
            command = [*start, setting, "WAVESMITH_FALLBACK=never", build / RUNNER, "bystander.comp.spv"]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if not run.returncode or "cannot trace our pipelines" not in run.stderr:
                problems.append("a layout for device-generated traces is not refused")
    return problems


def check_launches(build: Path, folder: Path, target: str) -> list[str]:
    """Conditions, stack sizes and the largest launches, with no fall-back."""
    settings = ["WAVESMITH_FALLBACK=never", "EXTENSION=VK_EXT_conditional_rendering"]
    command = [ON_RADV, build, target, *with_layer(build, folder / "launches.layer"), *settings, build / RUNNER]
    cases = [
        (Job("false condition", "conditional", 8, 1, "count.rgen"), [*range(1, 9)]),
        (Job("deepest calls", "nested", 64, 1, "nest.rgen sum.rcall"), [n * (n + 1) // 2 for n in range(1, 65)]),
    ]
    places = [Job(f"{way} {x} x {y} x {z}", way, x, y, "place.rgen", depth=z) for way, x, y, z in SHAPES]
    pictures = draw(command, {}, folder, [job for job, _ in cases] + places)
    rows = [[pixel[0] for pixel in picture] for picture in pictures]
    problems = [f"{job.name}: {row}" for (job, wanted), row in zip(cases, rows) if row != wanted]
    for job, picture in zip(places, pictures[len(cases) :]):
        ids = itertools.product(range(job.depth), range(job.height), range(job.width))
        wrong = [(place, pixel) for place, pixel in zip(ids, picture) if pixel != (*place[::-1], 1)]
        problems += [f"{job.name}: the ray at {place[::-1]} gives {pixel}" for place, pixel in wrong[:1]]
    if target == "gfx1100":
        command += "bystander.comp.spv nested 65 1 1 nest.rgen.spv sum.rcall.spv --".split()
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        problems += [] if run.returncode and "nest deeper than 64" in run.stderr else ["65 calls are not refused"]
    return problems


class Radv:
    """Its `cycles` are those of each job's launch, which the bystander's dispatch follows."""

    def __init__(self, build: Path, folder: Path, target: str, is_ours: bool, jobs: list[Job]) -> None:
        log, layer_log = folder / f"{target}-{is_ours}.log", folder / f"{target}.layer"
        layer = [*with_layer(build, layer_log), "WAVESMITH_FALLBACK=never"]
        command = [ON_RADV, build, target, *(layer if is_ours else []), build / RUNNER]
        self.pictures = draw(command, {"WAVESMITH_SIM_LOG": str(log)}, folder, jobs)
        launches = [json.loads(line) for line in log.read_text().splitlines()][-2 * len(jobs) :: 2]
        self.cycles = {job.name: launch["cycles"] for job, launch in zip(jobs, launches)}
        self.is_all_ours = all(launch["rules"] == "all" for launch in launches)


def compare_cycles(ours: Radv, aco: Radv) -> list[str]:
    product = 1.0
    for name, theirs in aco.cycles.items():
        print(f"{name}: {ours.cycles[name]} modelled cycles, and ACO {theirs}")
        product *= ours.cycles[name] / theirs
    ratio = product ** (1 / len(aco.cycles))
    print(f"geometric mean: {ratio:.3f} of ACO's")
    return [f"the code takes more than {MOST_CYCLES} of ACO's cycles"] if ratio > MOST_CYCLES else []


def main() -> int:
    build, targets = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["gfx1100", "gfx1030"]
    targets += ["gfx1201"] if os.environ.get("RADV_ICD") and not sys.argv[2:] else []
    lavapipe = {"VK_DRIVER_FILES": str(build / "mesa/lavapipe.json"), "MESA_SHADER_CACHE_DISABLE": "true"}
    lavapipe |= {"LP_NUM_THREADS": "0", "GALLIVM_PERF": "nopt", "NODEVICE_SELECT": "1"}
    problems = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        translate_all(folder)
        # After a trace, lavapipe gives a shader some built-ins of that trace's hit.
        early = [replace(job, groups=job.groups.replace("late.", "early.")) for job in JOBS]
        wanted = draw([build / RUNNER], lavapipe, folder, early)
        for target in targets:
            ours = Radv(build, folder, target, True, JOBS)
            found = [line for case in zip(JOBS, ours.pictures, wanted) for line in differences(*case)]
            found += [] if ours.is_all_ours else ["some launch did not run our code"]
            found += check_guards(build, folder, target, wanted[JOBS.index(PROBE)])
            found += check_launches(build, folder, target)
            if target == targets[0]:
                timed = [job for job in JOBS if job.is_timed]
                aco = Radv(build, folder, target, False, timed)
                for job, picture in zip(timed, aco.pictures):
                    found += [f"ACO: {line}" for line in differences(job, picture, wanted[JOBS.index(job)])]
                found += compare_cycles(ours, aco)
            problems += [f"{target}: {line}" for line in found]
    print(*problems, f"{len(JOBS)} jobs, {len(problems)} problems", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
