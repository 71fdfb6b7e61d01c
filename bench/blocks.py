"""Counting basic blocks, against gcov.

Each thread follows 3 million short Collatz sequences, at -O2. libgmon2's build has `-pg` and the
coverage flags, so it also counts calls and samples time; gcov's has `--coverage
-fprofile-update=atomic`, which its counts need to be exact with threads. The floor has the coverage
flags and a callback that only returns. gcov's counters are shared, so its cost depends on the threads
running at the same time: the comparison needs two idle cores, and the overlap says if it had them.
"""

from .harness import build, coverage
from .harness.paths import BENCH
from .harness.report import Figure, at_most
from .harness.session import Session, Variants
from .harness.stats import each


def run(bench: Session) -> None:
    source = BENCH / "programs" / "branches.c"
    floor = str(build.library("idle_blocks"))
    programs = {
        "plain": build.program("branches", build.PLAIN),
        "gcov": build.program("branches", [*build.PLAIN, "--coverage", "-fprofile-update=atomic"]),
        "floor": coverage.program(source, bench.scratch / "floor", floor),
        "libgmon2": coverage.program(source, bench.scratch / "ours"),
    }
    rounds_each = bench.size(3_000_000, 300_000)
    env = {"GCOV_PREFIX": str(bench.scratch)}
    rows, figures = [], []
    for case, threads, target in [("1 thread", 1, None), ("2 threads", 2, at_most(1))]:
        variants: Variants = {
            name: ([path, threads, rounds_each], env) for name, path in programs.items()
        }
        runs = bench.compare(variants, rounds=5)
        cpu = each(runs, lambda one: one.cpu)
        rows.append([case, *(series.text() for series in cpu.values())])
        figures.append(Figure(f"{case}: libgmon2 / gcov", cpu["libgmon2"] / cpu["gcov"], target))
    overlap = each(runs, lambda one: one.cpu / one.elapsed)["gcov"]
    figures.append(Figure("2 threads: overlap, as gcov's CPU / elapsed time", overlap))
    bench.report.table(["CPU seconds", *programs], rows)
    bench.report.figures(figures)
