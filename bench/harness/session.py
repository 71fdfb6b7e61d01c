"""What a benchmark is given: a way to run programs and to report on them."""

import functools
import os
import re
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from . import build, runtimes
from .gmon import Gmon, by_libgmon2, read_gmon
from .paths import LIBRARY
from .process import Command, Failure, execute
from .report import Report
from .stats import Result, interleave

Size = TypeVar("Size")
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


def measured(
    command: Command,
    env: Mapping[str, str] | None = None,
    label: str = "",
    turns: Path | None = None,
) -> Command:
    """The command, followed on stderr by its CPU time, elapsed time and peak memory."""
    assignments = [f"{name}={value}" for name, value in (env or {}).items()]
    return [build.program("measure", build.PLAIN), label, turns or "", *assignments, "--", *command]


@dataclass
class Session:
    report: Report
    # An empty folder, removed after the benchmark.
    scratch: Path
    quick: bool
    chosen_rounds: int | None
    # The folder through which this session's programs take turns with others.
    turns: Path | None = None

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def rounds(self, usual: int) -> int:
        return self.chosen_rounds or self.size(usual, 1)

    def interleave(
        self,
        variants: Mapping[str, Callable[[], Result]],
        rounds: int,
        fewer: Mapping[str, int] | None = None,
    ) -> dict[str, list[Result]]:
        return interleave(variants, self.rounds(rounds), fewer)

    def compare(self, variants: Variants, rounds: int) -> dict[str, list[Run]]:
        runs = {name: functools.partial(self.run, *variant) for name, variant in variants.items()}
        return self.interleave(runs, rounds)

    def take_turns(
        self, variants: Mapping[str, Callable[["Session"], Result]], cores: int
    ) -> dict[str, Result]:
        """One round in which the variants alternate every 10 ms, on the same cores.

        On a shared host a core's speed drifts by tens of percent from one second to the next.
        Short turns give every variant the same drift. Elapsed times mean nothing here.
        """

        def run_variant(name: str) -> Result:
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])
            return variants[name](replace(self, scratch=self.scratch / name, turns=self.scratch))

        with ThreadPoolExecutor(len(variants)) as pool:
            return dict(zip(variants, pool.map(run_variant, variants)))

    def compare_in_turns(self, variants: Variants, rounds: int, cores: int) -> dict[str, list[Run]]:
        runs = {
            name: functools.partial(Session.run, command=command, env=env)
            for name, (command, env) in variants.items()
        }
        results = [self.take_turns(runs, cores) for _ in range(self.rounds(rounds))]
        return {name: [result[name] for result in results] for name in variants}

    def with_each_sampler(self, command: Command) -> Variants:
        return {name: (command, runtimes.libgmon2(sampler=name)) for name in self.samplers}

    def run(self, command: Command, env: Mapping[str, str] | None = None) -> Run:
        """Runs in an empty folder, and checks that libgmon2 took over if it was preloaded."""
        folder = self.scratch / "run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        result = execute(measured(command, env, turns=self.turns), folder)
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
