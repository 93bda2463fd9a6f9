#!/usr/bin/env python3
"""Runs each job of a list on the simulator with made-up inputs, at both wave sizes, and with no other compiler.

It fails if a job breaks one of the simulator's rules, or if no input lets it run to its end.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "runners"))

from compare import add_job_options, chosen_jobs, read_job
from inputs import SIZE_POOLS, Search
from runners import RunError, Runners, add_runner_options

# What made-up inputs may cause in right code: a wild index, an endless loop, a race.
FAULTS_OF_INPUTS = ("unmapped", "descriptor", "scratch", "budget", "incoherent")


def why_it_fails(runners: Runners, folder: Path, line: str) -> str:
    shader, settings = read_job(folder, line)
    search = Search(runners.ours, shader, settings, seed=0)
    dispatches = [search.dispatch(search.fresh(pool)) for pool in SIZE_POOLS[:4]]
    for wave in (32, 64):
        faults = []
        for dispatch in dispatches:
            try:
                runners.ours.run(dispatch, settings._replace(wave=wave))
            except RunError as error:
                faults.append(str(error))
        broken = [fault for fault in faults if not re.search(rf"\[({'|'.join(FAULTS_OF_INPUTS)})\]", fault)]
        if broken or len(faults) == len(dispatches):
            return f"wave{wave}: {(broken or faults)[0]}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_job_options(parser)
    add_runner_options(parser)
    arguments = parser.parse_args()
    jobs, failures = chosen_jobs(arguments), 0
    with Runners(arguments) as runners:
        for number, line in jobs:
            if why := why_it_fails(runners, arguments.jobs.parent, line):
                failures += 1
                print(f"line {number}, {line.split()[0]}: {why}", flush=True)
    print(f"{len(jobs) - failures} of {len(jobs)} jobs run with no fault")
    return 1 if failures or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
