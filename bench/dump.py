"""Writing 100,000 arcs.

The elapsed time of `gmon2_dump` and of glibc's `_mcleanup`, in the same program. glibc holds that
many arcs only if the code is padded to 3.4 MB, so its time with no arcs is taken off its figure.
"""

import functools

from .harness import runtimes
from .harness.process import Failure
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each
from .many_arcs import CALLEES, arcs_program

ARCS = 100_000


def _milliseconds(bench: Session, arcs: int, env: runtimes.Environment) -> float:
    run = bench.run([arcs_program("-DPADDED"), arcs // CALLEES, "write"], env)
    if (written := len(run.gmon().calls_by_arc)) < arcs:
        raise Failure(f"only {written} of {arcs} arcs were written")
    return run.figure("ms to write")


def run(bench: Session) -> None:
    variants = {
        "libgmon2": functools.partial(_milliseconds, bench, ARCS, runtimes.libgmon2()),
        "glibc": functools.partial(_milliseconds, bench, ARCS, runtimes.glibc()),
        "padding": functools.partial(_milliseconds, bench, 0, runtimes.glibc()),
    }
    time = each(bench.interleave(variants, rounds=7), float)
    ours, glibc = time["libgmon2"], time["glibc"] - time["padding"]
    bench.report.figures(
        [
            Figure("libgmon2, ms", ours),
            Figure("glibc, ms", glibc),
            Figure("libgmon2 / glibc", ours / glibc, at_most(2)),
        ]
    )
