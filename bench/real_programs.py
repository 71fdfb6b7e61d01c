"""Real programs under each profiler.

Lua runs dkjson (in lua-so, from a shared library), SQLite its speedtest1, xz compresses C with
`-T2`, and nlohmann::json works in two threads, at `-O2` and `-O0`. gperftools and `perf record` (1
kHz) run the plain build, and the others the `-pg` build. Short turns, except for uftrace, which has
`--no-libcall --no-event` and two rounds that write up to 3 GB each. The CPU time includes uftrace's
recorder, but not perf's, which is mostly start-up. Every run must give the plain build's output.
Calls lost are against an `mcount` that only counts. "Profile / plain" is the seconds in the profile
against the plain build's CPU time. Time missing is the profiled run's CPU time that is neither in
the profile nor reported as the profiler's own; glibc does not report its own, which so counts as
missing.
"""

import functools
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from .harness import build, perf, runtimes, workloads
from .harness.chart import overhead_chart
from .harness.gmon import read_gmon
from .harness.paths import BUILD, ROOT
from .harness.process import Command, Failure
from .harness.report import Figure, at_least
from .harness.session import Run, Session, measured
from .harness.stats import Series, each

GPERFTOOLS_RATE = 100
# An entry record and an exit record.
UFTRACE_BYTES_PER_CALL = 32
UFTRACE_ROUNDS = 2


@dataclass(frozen=True)
class Observation:
    run: Run
    calls: float | None = None
    seconds: float | None = None
    # What it reports as its own time.
    own_seconds: float = 0
    cpu_figure: str = "cpu seconds"

    @property
    def share_of_time(self) -> float | None:
        if self.seconds is None:
            return None
        return (self.seconds + self.own_seconds) / self.run.figure(self.cpu_figure)


# Runs a workload, given the commands of its plain and its -pg build.
Profiler = Callable[[Session, Command, Command], Observation]
Results = dict[str, list[Observation]]


def _plain(bench: Session, plain: Command, _: Command) -> Observation:
    return Observation(bench.run(plain))


def _floor(bench: Session, _: Command, profiled: Command) -> Observation:
    return Observation(bench.run(profiled, runtimes.floor()))


def _libgmon2(bench: Session, _: Command, profiled: Command) -> Observation:
    run = bench.run(profiled, runtimes.libgmon2(verbose=1))
    calls = sum(read_gmon(path).calls for path in run.folder.glob("*gmon.out"))
    return Observation(run, calls, run.gmon().seconds, run.figure("cpu profiler"))


def _glibc(bench: Session, _: Command, profiled: Command) -> Observation:
    run = bench.run(profiled, runtimes.glibc())
    gmon = run.gmon()
    return Observation(run, gmon.calls, gmon.seconds)


def _gperftools(bench: Session, plain: Command, _: Command) -> Observation:
    run = bench.run(plain, {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "cpu.prof"})
    summary = re.search(r"PROFILE: interrupts/evictions/bytes = (\d+)", run.stderr)
    if not (run.folder / "cpu.prof").exists():
        raise Failure(f"gperftools wrote no profile\n{run.stderr}")
    return Observation(run, None, int(summary[1] if summary else 0) / GPERFTOOLS_RATE)


def _perf_record(bench: Session, plain: Command, _: Command) -> Observation:
    # perf takes a stopped child for a finished one, so the turns are taken further in.
    command = perf.record(measured(plain, label="program ", turns=bench.turns))
    run = replace(bench, turns=None).run(command)
    return Observation(run, None, perf.seconds(run.folder), cpu_figure="program cpu seconds")


def _uftrace(bench: Session, _: Command, profiled: Command) -> Observation:
    run = bench.run(["uftrace", "record", "--no-libcall", "--no-event", *profiled])
    size = sum(path.stat().st_size for path in run.folder.glob("uftrace.data/[0-9]*.dat"))
    # Before the kernel writes it out, during some other measurement.
    shutil.rmtree(run.folder)
    return Observation(run, size / UFTRACE_BYTES_PER_CALL)


PROFILERS: dict[str, Profiler] = {
    "plain": _plain,
    "floor": _floor,
    "libgmon2": _libgmon2,
    "glibc": _glibc,
    "gperftools": _gperftools,
    "perf record": _perf_record,
    "uftrace": _uftrace,
}


def _observe(
    bench: Session, profilers: dict[str, Profiler], plain: Command, profiled: Command, cores: int
) -> Results:
    def bound(profiler: Profiler) -> Callable[[Session], Observation]:
        return lambda session: profiler(session, plain, profiled)

    in_turns = {name: bound(profiler) for name, profiler in profilers.items()}
    # uftrace has to be the program's parent, so nothing else can give the program its turns.
    uftrace = in_turns.pop("uftrace")
    results: Results = {name: [] for name in profilers}
    for index in range(bench.rounds(5)):
        for name, observation in bench.take_turns(in_turns, cores).items():
            results[name].append(observation)
        if index < UFTRACE_ROUNDS:
            results["uftrace"].append(uftrace(bench))
    return results


def _percent_short(values: Iterable[float | None], whole: float, digits: int) -> str:
    known = Series.of(100 - 100 * value / whole for value in values if value is not None)
    return known.text(digits) if known.values else ""


def _against_plain(observations: list[Observation], plain: Series) -> str:
    seconds = Series.of(one.seconds for one in observations if one.seconds is not None)
    return (seconds / plain).text() if seconds.values else ""


def _targets(name: str, cpu: dict[str, Series]) -> Iterable[Figure]:
    def ratio(upper: str, lower: str) -> tuple[str, Series]:
        return f"{name}: {upper} / {lower}", cpu[upper] / cpu[lower]

    if name == "json-O0":
        yield Figure(*ratio("glibc", "libgmon2"), at_least(3), digits=1)
    if name in ("lua", "sqlite", "json"):
        yield Figure(*ratio("uftrace", "libgmon2"), at_least(8), digits=1)


def _startup_costs(bench: Session, profilers: dict[str, Profiler]) -> dict[str, float]:
    """Runs are short, and would otherwise make the other tools look worse than they are."""
    plain, profiled = [build.program("small", build.PLAIN)], [build.program("small")]
    variants = {
        name: functools.partial(profiler, bench, plain, profiled)
        for name, profiler in profilers.items()
        if name in ("gperftools", "uftrace")
    }
    cpu = each(bench.interleave(variants, rounds=5), lambda one: one.run.cpu)
    costs = {name: series.median for name, series in cpu.items()}
    listed = ", ".join(f"{name} {seconds * 1e3:.0f} ms" for name, seconds in costs.items())
    bench.report.text(f"What these tools use on an empty program is taken off: {listed}.")
    return costs


def _measure(
    bench: Session,
    workload: workloads.Workload,
    profilers: dict[str, Profiler],
    startup: dict[str, float],
) -> dict[str, Series]:
    """Prints the workload's table, and returns each profiler's CPU time."""
    work = bench.size(1, 0.2)
    plain, profiled = workload.plain(work), workload.profiled(work)
    calls = bench.run(profiled, runtimes.call_counter()).figure("calls")
    results = _observe(bench, profilers, plain, profiled, workload.threads)
    workload.require_plain_result([(name, one.run.stdout) for name in results for one in results[name]])
    cpu = each(results, lambda one: one.run.figure(one.cpu_figure))
    cpu.update({name: cpu[name] - seconds for name, seconds in startup.items()})
    title = f"{workload.name}: {cpu['plain'].median:.2f} s, {calls / 1e6:.1f} million calls"
    bench.report.table(
        [title, "CPU / plain", "Calls lost, %", "Profile / plain", "Time missing, %"],
        (
            [
                name,
                (cpu[name] / cpu["plain"]).text(),
                _percent_short((one.calls for one in observations), calls, digits=2),
                _against_plain(observations, cpu["plain"]),
                _percent_short((one.share_of_time for one in observations), 1, digits=1),
            ]
            for name, observations in results.items()
            if name != "plain"
        ),
    )
    return cpu


def run(bench: Session) -> None:
    profilers = dict(PROFILERS)
    if not perf.is_allowed(bench):
        del profilers["perf record"]
    startup = _startup_costs(bench, profilers)
    times = {
        workload.name: _measure(bench, workload, profilers, startup) for workload in workloads.ALL
    }
    bench.report.figures(figure for name, cpu in times.items() for figure in _targets(name, cpu))

    charted = [name for name in profilers if name != "plain"]
    panels = {
        workload: {name: cpu[name] / cpu["plain"] for name in charted} for workload, cpu in times.items()
    }
    chart = (BUILD if bench.quick else ROOT / "docs") / "overhead.svg"
    chart.write_text(overhead_chart(panels, highlight="libgmon2"), encoding="utf-8")
    bench.report.text(f"The chart is in {chart.relative_to(ROOT)}.")
