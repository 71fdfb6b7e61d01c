"""Agreement with perf record.

The error is the sum, over perf's ten hottest functions, of the differences in their share of the
executable's time, in points. All run the same `-pg` binary, and addresses are resolved by the same
`nm` listing. libgmon2 has `GMON2_OUTSIDE=drop`; under `perf record`, at 1 kHz, it counts calls but
does not sample. The timer fires once a kernel tick, so for it perf's samples are thinned to that
rate. Runs take 2 s or more, because in shorter ones chance outweighs any error.
"""

import bisect
import functools
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .harness import perf, runtimes, workloads
from .harness.process import Command, output_of
from .harness.report import Figure, at_most
from .harness.session import Session, measured
from .harness.stats import Series

CLOCK_MONOTONIC_COARSE = 6
# An address and its weight.
Samples = list[tuple[int, float]]


@functools.cache
def _function_starts(executable: Path) -> list[int]:
    symbols = map(str.split, output_of("nm", "--defined-only", executable).splitlines())
    return sorted(int(address, 16) for address, kind, _ in symbols if kind in "tTwW")


def _shares(samples: Samples, starts: list[int]) -> dict[int, float]:
    total = sum(weight for _, weight in samples)
    shares: dict[int, float] = defaultdict(float)
    for address, weight in samples:
        shares[bisect.bisect_right(starts, address)] += 100 * weight / total
    return shares


def summed_error(reference: Samples, other: Samples, starts: list[int]) -> float:
    expected, found = _shares(reference, starts), _shares(other, starts)
    hottest = sorted(expected, key=expected.__getitem__, reverse=True)[:10]
    return sum(abs(expected[function] - found[function]) for function in hottest)


def _by_perf_record(bench: Session, command: Command) -> Samples:
    counting = measured(command, runtimes.libgmon2(sampler="off"))
    folder = bench.run(perf.record(counting, "cpu-clock:u")).folder
    return [(address, 1) for address in perf.addresses_in(Path(str(command[0])), folder)]


def _by_runtime(bench: Session, command: Command, env: runtimes.Environment) -> Samples:
    return list(bench.run(command, env).gmon().seconds_by_address.items())


def _figures(bench: Session, workload: workloads.Workload) -> Iterable[Figure]:
    command = workload.profiled(bench.size(4, 0.3))
    envs = {name: runtimes.libgmon2(sampler=name, outside="drop") for name in bench.samplers}
    envs["glibc"] = runtimes.glibc()
    variants = {
        name: functools.partial(_by_runtime, bench, command, env) for name, env in envs.items()
    }
    variants["reference"] = variants["again"] = functools.partial(_by_perf_record, bench, command)
    samples = bench.interleave(variants, rounds=9, fewer={"glibc": 3})
    starts = _function_starts(Path(str(command[0])))

    def error(name: str, stride: int = 1) -> Series:
        return Series.of(
            summed_error(reference[::stride], other[:: stride if name == "again" else 1], starts)
            for reference, other in zip(samples["reference"], samples[name])
        )

    samples_per_tick = max(1, round(time.clock_getres(CLOCK_MONOTONIC_COARSE) * perf.RATE))
    for sampler in bench.samplers:
        stride = samples_per_tick if sampler == "timer" else 1
        noise = error("again", stride)
        name = f"{workload.name} at {perf.RATE // stride} Hz"
        yield Figure(f"{name}: two perf runs", noise, digits=1)
        target = at_most(round(2 * noise.median, 1))
        yield Figure(f"{name}: libgmon2, {sampler}", error(sampler, stride), target, digits=1)
    yield Figure(f"{workload.name}: glibc", error("glibc"), digits=1)


def run(bench: Session) -> None:
    if perf.is_allowed(bench):
        programs = [workloads.LUA, workloads.SQLITE, workloads.XZ, workloads.JSON]
        bench.report.figures(figure for each in programs for figure in _figures(bench, each))
