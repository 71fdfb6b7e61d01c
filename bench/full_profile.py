"""The cost of the full profile.

Each real program runs with `GMON2_PROFILE` set and in the default mode. Short turns.
"""

from .harness import runtimes, workloads
from .harness.process import Failure
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    profile = bench.scratch / "full.pb"
    envs = {"default": runtimes.libgmon2(), "full": runtimes.libgmon2(profile=str(profile))}
    figures = []
    for workload in workloads.ALL:
        command = workload.profiled(bench.size(1, 0.3))
        variants = {name: (command, env) for name, env in envs.items()}
        runs = bench.compare_in_turns(variants, rounds=5, cores=workload.threads)
        if not profile.exists():
            raise Failure(f"{workload.name} wrote no full profile")
        profile.unlink()
        cpu = each(runs, lambda one: one.cpu)
        extra = (cpu["full"] / cpu["default"] - 1) * 100
        figures.append(Figure(f"{workload.name}, % more CPU", extra, at_most(5), digits=1))
    bench.report.figures(figures)
