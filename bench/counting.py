"""Counting with no rebuild.

The plain builds of the real programs under `gmon2 record --calls`, with a cached plan, and under
`gmon2 record` alone, in short turns. The CPU time is the program's, with sampling and the applying
of the plan. callgrind and `uftrace record -P . --no-libcall --no-event` run the same binaries once,
on a fifth of the work. Counts are compared with callgrind's on that fifth, for each function of the
executable but five of the start-up code, which callgrind cannot name. There xz has one thread, as its
calls depend on how two share the work.
"""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from .harness import workloads
from .harness.paths import COMMAND
from .harness.process import Command, Failure, output_of
from .harness.report import Figure, at_least, at_most, exactly
from .harness.session import Run, Session, measured
from .harness.stats import Series

PACKAGES = ["bench-counting"]
CPU_TARGETS = {"lua": 1.25, "sqlite": 1.25, "xz": 1.25, "json": 1.25, "json-O0": 1.35}
SHORT_WORK = 0.2
CPU = "program cpu seconds"


def _record(bench: Session, command: Command, *options: str) -> Run:
    """The turns are the program's: the command only waits for it."""
    program = measured(command, label="program ", turns=bench.turns)
    env = {"XDG_CACHE_HOME": str(bench.turns or bench.scratch)}
    return replace(bench, turns=None).run([COMMAND, "record", *options, "--", *program], env)


def _cpu_ratios(bench: Session, workload: workloads.Workload) -> dict[str, Series]:
    command = workload.plain(bench.size(3, SHORT_WORK))
    runners: dict[str, Callable[[Session], Run]] = {
        "plain": lambda session: session.run(command),
        "record": lambda session: _record(session, command),
        "record --calls": lambda session: _record(session, command, "--calls"),
    }
    rounds = [bench.take_turns(runners, workload.threads) for _ in range(bench.rounds(5))]
    workload.require_plain_result([(name, runs[name].stdout) for runs in rounds for name in runs])
    plain = Series.of(runs["plain"].cpu for runs in rounds)
    return {
        name: Series.of(runs[name].figure(CPU) for runs in rounds) / plain
        for name in ("record", "record --calls")
    }


def _callgrind_counts(file: Path, program: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    latest = {"ob": "", "cob": "", "cfn": ""}
    for line in file.read_text().splitlines():
        key, _, value = line.partition("=")
        if key in latest:
            latest[key] = value
        elif key == "calls":
            if (latest["cob"] or latest["ob"]) == str(program):
                counts[latest["cfn"]] += int(value.split()[0])
            latest["cob"] = ""
    return counts


def _functions_of(program: Path) -> set[str]:
    """callgrind knows no symbol without a size, and takes a jump to a cold part for a call."""
    symbols = (line.split() for line in output_of("nm", "--print-size", program).splitlines())
    names = {words[3] for words in symbols if len(words) == 4}
    return {name for name in names if ".cold" not in name and name != "_start"}


def _compare(name: str, theirs: Counter[str], ours: Run, program: Path) -> Iterable[Figure]:
    rows = json.loads(output_of(COMMAND, "report", "--json", cwd=ours.folder))["rows"]
    counts: Counter[str] = Counter()
    unknown = set()
    for row in rows:
        if row["module"] != program.name:
            continue
        if row.get("calls_unknown"):
            unknown.add(row["symbol"])
        else:
            counts[row["symbol"]] += row["calls"]
    called = set(theirs + counts) & _functions_of(program)
    differing = sorted(symbol for symbol in called - unknown if counts[symbol] != theirs[symbol])
    share = sum(theirs[symbol] for symbol in called - unknown) / sum(theirs[each] for each in called)
    functions = _percent_of_functions(ours)
    examples = f" ({', '.join(differing[:5])})" if differing else ""
    yield Figure(f"{name}: functions counted, %", Series((functions,)), at_least(99))
    yield Figure(f"{name}: calls counted, %", Series((100 * share,)), at_least(99.5), digits=3)
    yield Figure(
        f"{name}: counts unlike callgrind's, of {len(called)}{examples}",
        Series((len(differing),)),
        exactly(0),
        digits=0,
    )


def _percent_of_functions(record: Run) -> float:
    said = re.search(r"counted the calls of (\d+) of (\d+) functions", record.stderr)
    if not said:
        raise Failure(f"no calls were counted\n{record.stderr}")
    return 100 * int(said[1]) / int(said[2])


def _beside_others(bench: Session, workload: workloads.Workload) -> tuple[list[str], list[Figure]]:
    """The CPU ratios of callgrind and uftrace, and how our counts compare."""
    command = [word if word != "-T2" else "-T1" for word in workload.plain(SHORT_WORK)]
    program = Path(str(command[0]))
    plain = bench.run(command).cpu
    uftrace = bench.run(["uftrace", "record", "-P", ".", "--no-libcall", "--no-event", *command])
    shutil.rmtree(uftrace.folder)
    raw = ["--compress-strings=no", "--demangle=no", "--separate-recs=1", "--show-below-main=yes"]
    callgrind = bench.run(["valgrind", "--tool=callgrind", "--callgrind-out-file=out", *raw, *command])
    theirs = _callgrind_counts(callgrind.folder / "out", program)
    ours = bench.run([COMMAND, "record", "--calls", "--", *command], {"XDG_CACHE_HOME": str(bench.scratch)})
    ratios = [f"{each.cpu / plain:.0f}" for each in (uftrace, callgrind)]
    return ratios, list(_compare(workload.name, theirs, ours, program))


def run(bench: Session) -> None:
    rows, figures = [], []
    for workload in workloads.ALL:
        if workload.name not in CPU_TARGETS:
            continue
        others, counts = _beside_others(bench, workload)
        ratios = _cpu_ratios(bench, workload)
        rows.append([workload.name, *(ratio.text() for ratio in ratios.values()), *others])
        target = at_most(CPU_TARGETS[workload.name])
        figures += [Figure(f"{workload.name}: CPU / plain", ratios["record --calls"], target), *counts]
    bench.report.table(["CPU / plain", "record", "record --calls", "uftrace", "callgrind"], rows)
    bench.report.figures(figures)
