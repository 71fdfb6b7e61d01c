"""Counting basic blocks, against gcov.

Each thread, on its own core, follows 10 million short Collatz sequences, at -O2. libgmon2's build
has `-pg` and the coverage flags, so it also counts calls and samples time; gcov's has `--coverage
-fprofile-update=atomic`, which its counts need to be exact with threads. The floor has the coverage
flags and a callback that only returns. gcov's counters are shared, so it is slow only while the
threads run at the same time, and the whole run's ratio needs two idle cores. The last rows take
only the windows of 1,000 sequences in which both threads ran.
"""

from .harness import build, coverage
from .harness.paths import BENCH
from .harness.report import Figure, at_most
from .harness.session import Run, Session, Variants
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
    rounds_each = bench.size(10_000_000, 1_000_000)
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
    bench.report.table(["CPU seconds", *programs], rows)
    bench.report.figures(figures)
    report_overlapped(bench, runs, 2 * rounds_each)


def report_overlapped(bench: Session, runs: dict[str, list[Run]], sequences: int) -> None:
    compared = {name: runs[name] for name in ("gcov", "libgmon2")}
    overlapped = each(compared, lambda one: one.figure("overlapped rounds"))
    if any(0 in series.values for series in overlapped.values()):
        bench.report.skip("the overlapped windows, since a run had none")
        return
    cost = each(compared, lambda one: one.figure("overlapped ns") / one.figure("overlapped rounds"))
    share = each(compared, lambda one: 100 * one.figure("overlapped rounds") / sequences)
    bench.report.figures(
        [
            Figure("percent of gcov's run that overlapped", share["gcov"], digits=0),
            Figure("while overlapped: libgmon2 / gcov", cost["libgmon2"] / cost["gcov"], at_most(1)),
        ]
    )
