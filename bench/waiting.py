"""Waiting time.

A program times each of its functions by its own clock, under `gmon2 record --wall`. An error is
the difference to the function's total in `report --wall`, as a part of what is allowed: 5% or
10 ms for waits of 0.4 s, and 10% for waits of 1 ms in turn over 5 s. The slowdown is the elapsed
time of arithmetic on every core, against `record` without `--wall`. The watcher's CPU time is by
its own thread's clock, start-up included, while 1,000 threads do nothing for 10 s.
"""

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .harness import build
from .harness.paths import COMMAND
from .harness.process import Command, output_of
from .harness.report import Figure, at_least, at_most
from .harness.session import Session
from .harness.stats import Series

BUILDS = {"-pg": build.PROFILED, "plain": build.PLAIN}


@dataclass(frozen=True)
class Recording:
    # Seconds by function.
    own_clock: dict[str, float]
    totals: dict[str, float]
    whole_percent: float
    watcher_percent: float

    def error(self, function: str, share: float, seconds: float = 0) -> float:
        truth = self.own_clock[function]
        return abs(self.totals.get(function, 0) - truth) / max(share * truth, seconds)


def _own_clock(stdout: bytes) -> dict[str, float]:
    return {name: float(seconds) for name, seconds in map(str.split, stdout.decode().splitlines())}


def _record(bench: Session, command: Command) -> Recording:
    run = bench.run([COMMAND, "record", "-q", "--wall", *command])

    def report(option: str) -> Any:
        return json.loads(output_of(COMMAND, "report", "--json", option, cwd=run.folder))

    wall, waits = report("--wall"), report("--without-wait=running")
    cut = sum(row["total"] for row in waits["rows"] if row["name"] in ("[truncated]", "[not seen]"))
    summary = dict(line.split(": ", 1) for line in wall["summary"])
    return Recording(
        _own_clock(run.stdout),
        {row["name"]: row["total"] for row in wall["rows"]},
        100 * (1 - cut / waits["sampled"]),
        100 * float(summary["watcher cpu"].removesuffix(" s")) / wall["elapsed"],
    )


def _recordings(bench: Session, command: Command, rounds: int) -> list[Recording]:
    return [_record(bench, command) for _ in range(bench.rounds(rounds))]


def _accuracy(bench: Session, name: str) -> Iterable[Figure]:
    program = build.program("waits", BUILDS[name])
    long = _recordings(bench, [program, "kinds", bench.size(400, 100)], 3)
    for function in long[0].own_clock:
        errors = Series.of(one.error(function, 0.05, 0.01) for one in long)
        yield Figure(f"{name}: error in {function}", errors, at_most(1))
    whole = Series.of(one.whole_percent for one in long)
    yield Figure(f"{name}: % of waiting with a whole stack", whole, at_least(95), 1)
    short = _recordings(bench, [program, "short", bench.size(5000, 500)], 3)
    worst = Series.of(max(one.error(function, 0.1) for function in one.own_clock) for one in short)
    yield Figure(f"{name}: worst error with 1 ms waits", worst, at_most(1))


def _cost(bench: Session) -> Iterable[Figure]:
    program = build.program("waits", build.PLAIN)

    def work(*options: str) -> float:
        command: Command = [COMMAND, "record", "-q", *options, program, "busy", bench.size(1000, 100)]
        return _own_clock(bench.run(command).stdout)["work"]

    variants = {"cpu": functools.partial(work), "wall": functools.partial(work, "--wall")}
    seconds = bench.interleave(variants, rounds=9)
    slowdown = (Series.of(seconds["wall"]) / Series.of(seconds["cpu"]) - 1) * 100
    yield Figure("a busy program, % slower", slowdown, at_most(3), 1)
    idle = _recordings(bench, [program, "idle", bench.size(10000, 1000), 1000], 3)
    used = Series.of(one.watcher_percent for one in idle)
    yield Figure("1,000 idle threads, % of a core", used, at_most(10), 1)


def run(bench: Session) -> None:
    bench.report.figures([*(each for name in BUILDS for each in _accuracy(bench, name)), *_cost(bench)])
