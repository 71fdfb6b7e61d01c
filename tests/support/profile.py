"""One profiled run: what the program printed, what it cost, and what gprof makes of it."""

import math
import time

import pytest

CLOCK_MONOTONIC_COARSE = 6
TICK = time.clock_getres(CLOCK_MONOTONIC_COARSE)
PREFIX = "libgmon2: "
CPU_PARTS = ["own code", "libraries", "kernel", "profiler", "switched off", "not sampled"]
SUMMARY_NAMES = [
    *("file", "threads", "calls", "calls not recorded", "sampler", "rate"),
    *("threads sampled by perf", "threads sampled by timer"),
    *(f"cpu {part}" for part in ["total", *CPU_PARTS]),
]
# What code that never ran while recording may show: a sample or two from next to it.
TRACE = 2 * TICK + 0.005


def split_stderr(text):
    """The verbose summary as a dictionary, and a list of the other lines."""
    summary, messages = {}, []
    for line in text.splitlines():
        name, _, value = line.removeprefix(PREFIX).partition(": ")
        if line.startswith(PREFIX) and name in SUMMARY_NAMES:
            summary[name] = value
        else:
            messages.append(line)
    return summary, messages


def about(seconds, pieces):
    """What a sampler may show for CPU time that the program spent in so many pieces.

    Either source counts kernel ticks for at least part of the time. An unbroken piece gets its
    length in ticks, rounded up or down by chance: a variance of at most 1/4, and at most that
    length. The 2% or so that a spinning function spends reading its clock is scattered
    throughout. Five standard deviations are exceeded less than once in a million. The runtime may be
    5% off, and gprof rounds to 0.01 s.
    """
    ticks = seconds / TICK
    variance = min(ticks, pieces / 4 + 0.02 * ticks)
    tolerance = 5 * math.sqrt(variance) * TICK + 0.05 * seconds + 0.005
    return pytest.approx(seconds, abs=min(tolerance, 0.99 * seconds))


class Profile:
    def __init__(self, result, report, cpu_seconds, context_switches):
        self.stdout = result.stdout
        self.summary, self.messages = split_stderr(result.stderr)
        self.report, self.calls, self.callers = report, report.calls, report.callers
        self.seconds = report.seconds
        self.cpu_seconds = cpu_seconds
        self._context_switches = context_switches

    def cpu(self, part):
        return float(self.summary[f"cpu {part}"].removesuffix(" s"))

    def calls_starting_with(self, prefix):
        return sum(count for name, count in self.calls.items() if name.startswith(prefix))

    def about(self, seconds, pieces=1):
        """Each context switch makes one more piece."""
        return about(seconds, pieces + self._context_switches)

    def about_scattered(self, seconds):
        """The same for time that alternates with other time many times a tick."""
        return about(seconds, pieces=math.inf)
