"""Runs wavesmith_timed, the command with a stopwatch on each walk (see walks.c)."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    """Of one job. Each walk's CPU time is its best over the repeats."""

    microseconds: dict[str, float]
    memory: int
    instructions: int

    @property
    def total_us(self) -> float:
        return sum(self.microseconds.values())


def run(build: Path, operands: list[str], repeat: int, **variables: str) -> list[tuple[Any, list[Any]]]:
    """Returns each job's statistics, and the figures of its compiles."""
    command = [str(build / "wavesmith_timed"), "compile", *operands, "-j1", f"--repeat={repeat}", "--stats=json"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    lines = done.stderr.splitlines()
    if done.returncode:
        sys.exit("\n".join([f"{' '.join(command)} failed", *(line for line in lines if not line.startswith("{"))]))
    compiles = [json.loads(line) for line in lines if line.startswith("{")]
    rows = map(json.loads, done.stdout.splitlines())
    return [(row, compiles[index * repeat : (index + 1) * repeat]) for index, row in enumerate(rows)]


def measure(build: Path, operands: list[str], repeat: int) -> list[Cost]:
    costs = []
    fresh = run(build, operands, 2, WAVESMITH_FRESH_PAGES="1")  # the first compile also touches the compiler's code
    for (row, compiles), (_, (_, second)) in zip(run(build, operands, repeat), fresh):
        best = {walk: min(each["nanoseconds"][walk] for each in compiles) / 1000 for walk in second["nanoseconds"]}
        costs.append(Cost(best, second["memory"], row["instructions"]))
    return costs
