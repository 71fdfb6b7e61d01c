"""Instructions per counted call.

qemu-user runs a loop of 200 calls one instruction at a time and logs each. A figure is what `-pg`
adds to a call over the plain build: the frame, the call of the hook, the PLT and the hook. Programs
are dynamic and built with `-O2`, the arc is already known, and sampling is off. The target's gprof
confirms each count. With clang, glibc counts no calls on several targets, so only libgmon2 is shown.
"""

import ast
import configparser
import functools
import itertools
import platform
import re
from dataclasses import dataclass
from pathlib import Path

from .harness.paths import BENCH, BUILD, PREFIX, ROOT
from .harness.process import Failure, execute, output_of, progress
from .harness.report import Figure, Target
from .harness.session import Session
from .harness.stats import Series

PACKAGES = ["cross", "bench-instructions"]
CALLS = 200
FEWER = Target("below 1", high=0.999)


@dataclass(frozen=True)
class Platform:
    name: str
    triple: str
    emulator: list[str]
    libdir: Path


def cross_platform(file: Path) -> Platform:
    settings = configparser.ConfigParser()
    settings.read(file)
    tools = {name: ast.literal_eval(text) for name, text in settings["binaries"].items()}
    folder = BUILD / "cross" / file.stem
    progress(f"building for {file.stem}")
    if not (folder / "build.ninja").exists():
        output_of("meson", "setup", folder, ROOT, "--cross-file", file, "-Ddebug=false")
    output_of("meson", "compile", "-C", folder)
    emulator = tools.get("exe_wrapper", [f"qemu-{file.stem}"])
    return Platform(file.stem, tools["c"].removesuffix("-gcc"), emulator, folder / "lib")


def platforms() -> list[Platform]:
    machine, triple = platform.machine(), output_of("gcc", "-dumpmachine").strip()
    files = sorted((ROOT / "cross").glob("*.ini"))
    crossed = [cross_platform(file) for file in files if "[host_machine]" in file.read_text()]
    return [Platform(machine, triple, [f"qemu-{machine}"], PREFIX / "lib"), *crossed]


def instructions_per_call(folder: Path, on: Platform, compiler: list[str], *flags: str) -> float:
    source = BENCH / "programs" / "traced_calls.c"
    output_of(*compiler, "-O2", "-D_GNU_SOURCE", source, "-o", folder / "prog", *flags)
    tracing = ["-singlestep", "-d", "exec,nochain", "-D", "trace"]
    (folder / "gmon.out").unlink(missing_ok=True)
    execute([*on.emulator, *tracing, "./prog", CALLS], folder, {"GMON2_SAMPLER": "off"})
    if "-pg" in flags:
        flat = output_of(f"{on.triple}-gprof", "-bp", "prog", cwd=folder)
        if not re.search(rf" {2 * CALLS} .* callee$", flat, re.MULTILINE):
            raise Failure(f"on {on.name}, the calls were not counted:\n{flat}")
    # Each line of the trace ends in the name of its function.
    with open(folder / "trace") as trace:
        runs = itertools.groupby(trace, lambda line: line.endswith(" mark\n"))
        _, between, _ = (sum(1 for _ in lines) for is_mark, lines in runs if not is_mark)
    return between / CALLS


def run(bench: Session) -> None:
    rows, figures = [], []
    for on in platforms():
        gcc, clang = [f"{on.triple}-gcc"], ["clang", f"--target={on.triple}"]
        ours = ["-pg", f"-L{on.libdir}", f"-Wl,-rpath,{on.libdir}", "-lgmon2"]
        count = functools.partial(instructions_per_call, bench.scratch, on)
        plain = count(gcc)
        glibc, libgmon2 = count(gcc, "-pg") - plain, count(gcc, *ours) - plain
        added = [glibc, libgmon2, count(clang, *ours) - count(clang)]
        rows.append([on.name, *(f"{each:.0f}" for each in added)])
        figures.append(Figure(f"{on.name}: libgmon2 / glibc", Series((libgmon2 / glibc,)), FEWER))
    bench.report.table(["Target", "glibc, gcc", "libgmon2, gcc", "libgmon2, clang"], rows)
    bench.report.figures(figures)
