"""The cost of sampling.

Lua does about 10 s of fixed work with each sampler at the default rate, and with
`GMON2_SAMPLER=off`, which still counts calls. Short turns.
"""

from .harness import runtimes, workloads
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    command = workloads.LUA.profiled(bench.size(20, 1))
    variants = {
        name: (command, runtimes.libgmon2(sampler=name)) for name in ["off", *bench.samplers]
    }
    cpu = each(bench.compare_in_turns(variants, rounds=2, cores=1), lambda one: one.cpu)
    figures = [Figure("not sampled, seconds of CPU", cpu["off"])]
    for name in bench.samplers:
        figures.append(
            Figure(f"{name}, % more CPU", (cpu[name] / cpu["off"] - 1) * 100, at_most(4), 1)
        )
    bench.report.figures(figures)
