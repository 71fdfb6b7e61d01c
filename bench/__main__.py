"""Finds the benchmarks and runs those that were asked for."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType

from .harness import build
from .harness.paths import BENCH, BUILD
from .harness.process import Failure, progress
from .harness.report import Report
from .harness.session import Session

COMMON_METHOD = """\
The variants of a comparison run in turn, round after round, and each ratio is taken within a round.
A figure is the median of the rounds, with the lowest and highest in brackets. CPU is user plus
system time. One `-pg` binary serves every runtime, which is preloaded; the *floor* is a library
whose `mcount` only returns, with no sampling. *Plain* is built without `-pg`.
*Short turns* means that within a round the variants alternate every 10 ms, by SIGSTOP and SIGCONT,
on as many cores as the program has threads, so that drift in the machine's speed hits all alike."""


def discover() -> dict[str, ModuleType]:
    return {
        module.name.replace("_", "-"): importlib.import_module(f"bench.{module.name}")
        for module in pkgutil.iter_modules([str(BENCH)])
        if not module.ispkg and not module.name.startswith("_")
    }


def title_and_method(module: ModuleType) -> tuple[str, str]:
    title, _, method = (module.__doc__ or "").partition("\n")
    return title.rstrip("."), method.strip()


def parse_arguments(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Measures libgmon2 against its targets and prints Markdown.",
        epilog="Sources and programs are kept in $GMON2_BENCH_CACHE, or else build/bench-cache. "
        "The status is 1 if a benchmark could not be measured; a missed target is only printed.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a benchmark (default: all)")
    parser.add_argument("--list", action="store_true", help="name the benchmarks")
    parser.add_argument(
        "--quick", action="store_true", help="small inputs, one round: rough figures"
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="rounds of each comparison")
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds takes a number from 1")
    arguments.names = [name.lower().replace("_", "-") for name in arguments.names] or known
    for name in arguments.names:
        if name not in known:
            parser.error(f"there is no benchmark '{name}'; choose from {', '.join(known)}")
    return arguments


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"Linux {platform.release()}, {' '.join(platform.libc_ver())}, {build.compiler_version()}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def run_benchmarks(modules: dict[str, ModuleType], quick: bool, rounds: int | None) -> list[str]:
    """Returns the names of those that failed."""
    report = Report()
    report.text("# Benchmarks")
    report.text(describe_machine())
    report.text(COMMON_METHOD)
    if quick:
        report.text("This is a quick run: its inputs are too small to judge the targets by.")
    failed = []
    for name, module in modules.items():
        started = time.monotonic()
        report.section(name, *title_and_method(module))
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=BUILD) as scratch:
            try:
                module.run(Session(report, Path(scratch), quick, rounds))
            except Failure as failure:
                report.text(f"FAILED: {failure}")
                failed.append(name)
        progress(f"{name} took {time.monotonic() - started:.0f} s")
    report.summary(failed)
    return failed


def main() -> int:
    known = discover()
    arguments = parse_arguments(list(known))
    modules = {name: known[name] for name in arguments.names}
    if arguments.list:
        for name, module in modules.items():
            print(f"{name:20}{title_and_method(module)[0]}")
        return 0
    try:
        build.project([name for each in modules.values() for name in getattr(each, "PACKAGES", [])])
    except Failure as failure:
        sys.exit(f"bench/run: {failure}")
    return 1 if run_benchmarks(modules, arguments.quick, arguments.rounds) else 0


if __name__ == "__main__":
    sys.exit(main())
