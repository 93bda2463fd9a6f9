#!/usr/bin/env python3
"""Executes each job of a list on made-up inputs, as our code and as ACO's, and compares what they write.

Integers, and whatever ACO's code leaves unwritten, must be equal. Floats may differ by rounding: see `differences`.
"""

import argparse
import collections
import math
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "runners"))

from inputs import Search, Trial
from reflect import Layout, Module
from runners import Constant, Dispatch, RunError, Runners, Settings, add_runner_options

# Relative to the larger of a value and the typical value written, since a sum may cancel.
TOLERANCE = {"e": 2**-8, "f": 2**-16, "d": 2**-40}
SMALLEST_NORMAL = {"e": 2**-14, "f": 2**-126, "d": 2**-1022}
NUDGES = 8
NUDGE_FACTOR = 4
BUDGET = 2_000_000
DISPUTED = "agree except where lavapipe and ACO differ"


def differences(
    layout: Layout,
    before: bytes,
    expected: bytes,
    nudged: list[bytes],
    found: bytes,
    half_precision: bool,
    second: bytes,
) -> Iterator[str]:
    """Beyond TOLERANCE, a float may be off by a few times what it moves when the last bits of the inputs do.

    That allows for long sums and steep functions only where the shader has them. A value for which a `second`
    witness differs from the first is not judged.
    """
    if found == expected:
        return
    old, right, ours, *near = map(layout.format.unpack, (before, expected, found, *nudged))
    disputed = layout.format.unpack(second) if second else ()
    written = [i for i, code in enumerate(layout.codes) if code in TOLERANCE and right[i] != old[i]]
    sizes = sorted(abs(right[i]) for i in written if math.isfinite(right[i]))
    typical = sizes[len(sizes) // 2] if sizes else 0
    shifts = {i: max(abs(other[i] - right[i]) for other in near) for i in written}
    finite_shifts = sorted(filter(math.isfinite, shifts.values()))
    typical_shift = finite_shifts[len(finite_shifts) // 2] if finite_shifts else 0
    for i, code in enumerate(layout.codes):
        if ours[i] == right[i] or math.isnan(ours[i]) and math.isnan(right[i]):
            continue
        if disputed and not math.isclose(disputed[i], right[i], rel_tol=TOLERANCE.get(code, 0)):
            continue
        if i in shifts:
            precision = "e" if half_precision else code
            allowed = TOLERANCE[precision] * max(abs(right[i]), typical, SMALLEST_NORMAL[precision])
            allowed += NUDGE_FACTOR * max(shifts[i], typical_shift)
            if math.isfinite(right[i]) and abs(ours[i] - right[i]) <= allowed:
                continue
        yield f"byte {layout.offsets[i]} is {ours[i]!r}, not {right[i]!r}"


def mismatch(runners: Runners, search: Search, trial: Trial, second: list[bytes] | None = None) -> str:
    """Empty if our code agrees."""
    try:
        found = runners.ours.run(trial.dispatch, search.settings._replace(budget=10 * BUDGET))
    except RunError as error:
        return str(error)
    if found == trial.results:
        return ""
    nudged = [search.nudged_results(trial) for _ in range(NUDGES)]
    for i, (layout, buffer) in enumerate(zip(search.layouts, trial.dispatch.buffers)):
        near = [results[i] for results in nudged]
        if wrong := list(
            differences(
                layout,
                buffer.data,
                trial.results[i],
                near,
                found[i],
                search.half_precision,
                second[i] if second else b"",
            )
        ):
            return (
                f"{len(wrong)} values of {buffer.kind.name.lower()} {buffer.set}:{buffer.binding} differ: "
                + "; ".join(wrong[:3])
            )
    return ""


def only_disputed_values_differ(runners: Runners, search: Search, trial: Trial) -> bool:
    """Filter weights and coverage move in steps, which no nudge shows. Where they decide, lavapipe differs too."""
    if not any(buffer.view for buffer in trial.dispatch.buffers):
        return False
    try:
        return not mismatch(runners, search, trial, runners.lavapipe.run(trial.dispatch, search.settings))
    except RunError:
        return False


def save(folder: Path, trial: Trial, settings: Settings) -> None:
    """Writes the inputs, ACO's results, and for a job with only buffers a command that runs it on them."""
    dispatch = trial.dispatch
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.spv").write_bytes(dispatch.spirv)
    (folder / "push").write_bytes(dispatch.push)
    words = [f"wavesmith run case.spv {settings} --groups {','.join(map(str, dispatch.groups))} --push push"]
    words += [f"--spec {constant.id}={constant.bits:#x}" for constant in dispatch.constants]
    for i, (buffer, expected) in enumerate(zip(dispatch.buffers, trial.results)):
        (folder / f"in{i}").write_bytes(buffer.data)
        (folder / f"expected{i}").write_bytes(expected)
        place = f"{buffer.set}:{buffer.binding}:{buffer.element}"
        words.append(f"--buffer {place}=in{i} --dump {place}=out{i}")
    if not any(buffer.view for buffer in dispatch.buffers):
        (folder / "command").write_text(" ".join(words) + "\n")


def read_job(folder: Path, line: str) -> tuple[Dispatch, Settings]:
    file, entry, wave, *assignments = line.split()
    spirv = (folder / file).read_bytes()
    sizes = Module(spirv).constant_sizes()
    pairs = [[int(number, 0) for number in assignment.split("=")] for assignment in assignments]
    constants = tuple(Constant(id, sizes.get(id, 4), bits) for id, bits in pairs)
    return Dispatch(spirv, (), entry=entry, constants=constants), Settings(int(wave), budget=BUDGET)


def check(arguments: argparse.Namespace, runners: Runners, number: int, line: str) -> tuple[str, str]:
    """The outcome, and what more there is to say."""
    search = Search(runners.aco, *read_job(arguments.jobs.parent, line), seed=arguments.seed)
    trials = list(search.improvements(arguments.steps))[-arguments.trials :]
    if not trials:
        return "not compared", search.why_not
    outcome = "agree"
    for trial in reversed(trials):
        why = mismatch(runners, search, trial)
        if why and only_disputed_values_differ(runners, search, trial):
            outcome = DISPUTED
        elif why:
            folder = arguments.build / "corpus-cases" / str(number)
            save(folder, trial, search.settings)
            return "MISMATCH", f"{why} (saved in {folder})"
    return outcome, f"{trials[-1].score} distinct values written"


def add_job_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", type=Path, help="a list as for `wavesmith compile --jobs`, with constants as raw bits")
    parser.add_argument("--only", default="", metavar="TEXT", help="the jobs whose line contains this")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth job")


def chosen_jobs(arguments: argparse.Namespace) -> list[tuple[int, str]]:
    lines = enumerate(arguments.jobs.read_text(encoding="utf-8-sig").splitlines(), 1)
    return [(number, line) for number, line in lines if line.strip() and arguments.only in line][:: arguments.every]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_job_options(parser)
    parser.add_argument("--seed", type=int, default=0, help="of the inputs")
    parser.add_argument("--steps", type=int, default=30, help="of the search for push constants")
    parser.add_argument("--trials", type=int, default=3, help="how many of the best inputs to compare")
    parser.add_argument("--verbose", action="store_true", help="list the jobs that agree, too")
    add_runner_options(parser)
    arguments = parser.parse_args()
    jobs = chosen_jobs(arguments)

    outcomes: collections.Counter[str] = collections.Counter()
    with Runners(arguments, robust=True) as runners:
        for number, line in jobs:
            outcome, detail = check(arguments, runners, number, line)
            outcomes[outcome] += 1
            if outcome != "agree" or arguments.verbose:
                print(f"line {number}, {line.split()[0]}: {outcome}: {detail}", flush=True)
    print(f"{outcomes['agree']} agree, {outcomes['MISMATCH']} differ, {outcomes['not compared']} not compared")
    if outcomes[DISPUTED]:
        print(f"{outcomes[DISPUTED]} more {DISPUTED}")
    return 1 if outcomes["MISMATCH"] or not jobs or outcomes["agree"] + outcomes[DISPUTED] < 0.8 * len(jobs) else 0


if __name__ == "__main__":
    sys.exit(main())
