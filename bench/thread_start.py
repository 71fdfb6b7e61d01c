"""Creating and joining a thread.

3,000 threads that make one call each are created and joined one after another. The figure is the
CPU time of the whole process for each.
"""

from .harness import build
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    arguments = [bench.size(3000, 500), 1, 0]
    plain, profiled = build.program("threads", build.PLAIN), build.program("threads")
    variants = bench.with_each_sampler([profiled, *arguments])
    runs = bench.compare({"plain": ([plain, *arguments], {}), **variants}, rounds=9)
    time = each(runs, lambda one: one.figure("us per thread"))
    figures = [Figure(f"{name}, µs per thread", series, digits=1) for name, series in time.items()]
    for name in bench.samplers:
        target = at_most(1.5) if name == "timer" else None
        figures.append(Figure(f"{name} / plain", time[name] / time["plain"], target))
    bench.report.figures(figures)
