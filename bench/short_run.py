"""A run of 20 ms.

Three functions use 12, 6 and 2 ms by the thread's CPU clock. The figures are the `% time` column
of stock gprof.
"""

import functools
import re

from .harness import build, runtimes
from .harness.paths import GPROF
from .harness.process import output_of
from .harness.report import Figure, within
from .harness.session import Session
from .harness.stats import Series

SHARES = {"sixty": 60, "thirty": 30, "ten": 10}


def _shares(bench: Session, env: runtimes.Environment) -> dict[str, float]:
    program = build.program("shares")
    flat = output_of(GPROF, "-b", "-p", program, cwd=bench.run([program], env).folder)
    rows = re.findall(r"^ *([\d.]+) .* (\w+)$", flat, re.MULTILINE)
    return {function: float(percent) for percent, function in rows}


def run(bench: Session) -> None:
    envs = {
        f"{name} at 10 kHz": runtimes.libgmon2(sampler=name, rate=10_000) for name in bench.samplers
    }
    envs["glibc"] = runtimes.glibc()
    variants = {name: functools.partial(_shares, bench, env) for name, env in envs.items()}
    bench.report.figures(
        Figure(
            f"{name}: % in the {share}% function",
            Series.of(profile.get(function, 0) for profile in profiles),
            within(3, of=share) if name.startswith("perf") else None,
            digits=1,
        )
        for name, profiles in bench.interleave(variants, rounds=9).items()
        for function, share in SHARES.items()
    )
