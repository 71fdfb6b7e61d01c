"""Memory for threads.

Peak resident memory, with default settings. First, threads are created and joined one after
another. Then they are all alive at once, each having used 4 ms of CPU so that it has taken samples.
"""

from .harness import build, runtimes
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    plain, profiled = build.program("threads", build.PLAIN), build.program("threads")
    joined, alive = bench.size(100_000, 5_000), bench.size(1000, 100)
    runs = bench.compare(
        {
            "few joined": ([profiled, 100, 1, 0], runtimes.libgmon2()),
            "many joined": ([profiled, joined, 1, 0], runtimes.libgmon2()),
            "alive, plain": ([plain, 1, alive, 4000], {}),
            "alive": ([profiled, 1, alive, 4000], runtimes.libgmon2()),
        },
        rounds=2,
    )
    peak = each(runs, lambda one: one.peak_kib)
    growth = (peak["many joined"] - peak["few joined"]) / 1024
    per_thread = (peak["alive"] - peak["alive, plain"]) / alive
    bench.report.figures(
        [
            Figure(f"{joined:,} threads joined, MiB more than 100", growth, at_most(8)),
            Figure(f"{alive:,} live threads, KiB each beyond plain", per_thread, at_most(64), 1),
        ]
    )
