"""fork and _exit.

A parent forks 300 idle children, one after another, and waits for each. The figures are the time
of parent and children for each child, beyond that of the plain build.
"""

from .harness import build
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    children = bench.size(300, 100)
    plain, profiled = build.program("forks", build.PLAIN), build.program("forks")
    variants = bench.with_each_sampler([profiled, children])
    runs = bench.compare({"plain": ([plain, children], {}), **variants}, rounds=7)
    clocks = {
        "CPU": each(runs, lambda one: one.cpu),
        "elapsed": each(runs, lambda one: one.elapsed),
    }
    figures = []
    for clock, seconds in clocks.items():
        figures.append(Figure(f"plain, ms {clock}", seconds["plain"] * 1e3 / children))
        for name in bench.samplers:
            extra = (seconds[name] - seconds["plain"]) * 1e3 / children
            figures.append(Figure(f"{name}, ms {clock} more", extra, at_most(1)))
    bench.report.figures(figures)
