"""A window of a running process.

A program of 10,000 functions calls an empty one in a loop, and has `gmon2 record --pid` take half a
second of it. The hold-up is the most CPU time that its thread lost at once, as the window opened or
closed. The same calls are timed before and after the window.
"""

from .harness import build, runtimes
from .harness.paths import COMMAND
from .harness.process import Command
from .harness.report import Figure
from .harness.session import Session
from .harness.stats import each

STARTS = ["standby", "off", "on"]


def run(bench: Session) -> None:
    command: Command = [build.program("windowed"), COMMAND, bench.size(100_000_000, 10_000_000)]
    variants = {start: (command, runtimes.libgmon2(start=start)) for start in STARTS}
    runs = bench.compare(variants, rounds=5)
    held_up = each(runs, lambda one: one.figure("ms held up"))
    after = each(runs, lambda one: one.figure("ns after") / one.figure("ns before"))
    bench.report.figures(
        [
            *(Figure(f"{start}: longest hold-up, ms", held_up[start]) for start in STARTS),
            *(Figure(f"{start}: a call after the window / before", after[start]) for start in STARTS),
        ]
    )
