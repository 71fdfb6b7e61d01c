"""What a benchmark is given: a way to run programs and to report on them."""

import functools
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from . import build, runtimes
from .gmon import Gmon, by_libgmon2, read_gmon
from .paths import LIBRARY
from .process import Command, Failure, execute
from .report import Report
from .stats import Result, interleave

Size = TypeVar("Size", int, float)
# Commands by name, each with its environment.
Variants = Mapping[str, tuple[Command, Mapping[str, str]]]


@dataclass(frozen=True)
class Run:
    stdout: bytes
    stderr: str
    # Holds what the program wrote, until the next run.
    folder: Path

    def figure(self, name: str) -> float:
        """The number in the last line `name: number` on stderr."""
        numbers = re.findall(rf"^(?:libgmon2: )?{name}: ([\d.]+)", self.stderr, re.MULTILINE)
        if not numbers:
            raise Failure(f"the program did not print '{name}':\n{self.stderr}")
        return float(numbers[-1])

    @property
    def cpu(self) -> float:
        return self.figure("cpu seconds")

    @property
    def elapsed(self) -> float:
        return self.figure("elapsed seconds")

    @property
    def peak_kib(self) -> float:
        return self.figure("peak KiB")

    def gmon(self, name: str = "gmon.out") -> Gmon:
        return read_gmon(self.folder / name)


def measured(command: Command, env: Mapping[str, str] | None = None, label: str = "") -> Command:
    """The command, followed on stderr by its CPU time, elapsed time and peak memory."""
    assignments = [f"{name}={value}" for name, value in (env or {}).items()]
    return [build.program("measure", build.PLAIN), label, *assignments, "--", *command]


@dataclass
class Session:
    report: Report
    # An empty folder, removed after the benchmark.
    scratch: Path
    quick: bool
    chosen_rounds: int | None

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def interleave(
        self,
        variants: Mapping[str, Callable[[], Result]],
        rounds: int,
        fewer: Mapping[str, int] | None = None,
    ) -> dict[str, list[Result]]:
        return interleave(variants, self.chosen_rounds or self.size(rounds, 1), fewer)

    def compare(self, variants: Variants, rounds: int) -> dict[str, list[Run]]:
        runs = {name: functools.partial(self.run, *variant) for name, variant in variants.items()}
        return self.interleave(runs, rounds)

    def with_each_sampler(self, command: Command) -> Variants:
        return {name: (command, runtimes.libgmon2(sampler=name)) for name in self.samplers}

    def run(self, command: Command, env: Mapping[str, str] | None = None) -> Run:
        """Runs in an empty folder, and checks that libgmon2 took over if it was preloaded."""
        folder = self.scratch / "run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        result = execute(measured(command, env), folder)
        run = Run(result.stdout, result.stderr.decode(errors="replace"), folder)
        if (env or {}).get("LD_PRELOAD") == str(LIBRARY) and not by_libgmon2(folder / "gmon.out"):
            raise Failure(f"libgmon2 wrote no gmon.out for {command[0]}\n{run.stderr}")
        return run

    @functools.cached_property
    def samplers(self) -> list[str]:
        """The values of GMON2_SAMPLER that work on this machine."""
        working = []
        for sampler in ("perf", "timer"):
            env = runtimes.libgmon2(sampler=sampler, verbose=1)
            if f"sampler: {sampler}\n" in self.run([build.program("small")], env).stderr:
                working.append(sampler)
            else:
                self.report.skip(f"the {sampler} sampler, which this machine refuses")
        return working
