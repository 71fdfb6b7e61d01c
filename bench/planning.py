"""Planning for `record --calls`.

What `--calls` adds to the CPU time of `gmon2 record`, the command's and the program's together, for
a program that ends at once. For planning alone, `GMON2_PATCH=off` keeps the plan from being applied.
*In all* has a cached plan, and also applies it and names the functions that were called. The
generated programs have 20,000 and 200,000 functions that call each other.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .harness import build, workloads
from .harness.paths import COMMAND
from .harness.process import Command, Failure, output_of
from .harness.report import LINEAR, Figure, at_most
from .harness.session import Run, Session
from .harness.stats import Series, each

FUNCTION = """
.type f{0}, @function
f{0}: .cfi_startproc
    test %edi, %edi; je 1f
    sub $8, %rsp; .cfi_adjust_cfa_offset 8
    call f{1}
    add $8, %rsp; .cfi_adjust_cfa_offset -8
1:  ret
    .cfi_endproc
.size f{0}, . - f{0}
"""


def _generated(functions: int) -> Path:
    def assemble(folder: Path) -> None:
        text = "".join(FUNCTION.format(n, (7 * n + 1) % functions) for n in range(functions))
        (folder / "many.s").write_text(f'{text}.section .note.GNU-stack, ""\n')
        (folder / "main.c").write_text("int main(void) { return 0; }\n")
        output_of("gcc", "main.c", "many.s", "-o", "many", cwd=folder)

    return build.cached("many-functions", [FUNCTION, str(functions)], assemble) / "many"


@dataclass(frozen=True)
class AddedCosts:
    new_seconds: Series
    new_kib: Series
    cached_seconds: Series
    seconds_in_all: Series


def _added_costs(bench: Session, command: Command) -> AddedCosts:
    cache = bench.scratch / "cache"

    def record(patch: str, *options: str) -> Run:
        env = {"XDG_CACHE_HOME": str(cache), "GMON2_PATCH": patch}
        return bench.run([COMMAND, "record", *options, "--", *command], env)

    record("off")  # reads the files into the page cache
    runs: dict[str, list[Run]] = {"without": [], "new": [], "cached": [], "applied": []}
    for _ in range(bench.rounds(5)):
        shutil.rmtree(cache, ignore_errors=True)
        runs["without"].append(record("off"))
        runs["new"].append(record("off", "--calls"))
        if not list(cache.glob("gmon2/plans/*")):
            raise Failure(f"no plan was made for {command[0]}")
        runs["cached"].append(record("off", "--calls"))
        runs["applied"].append(record("auto", "--calls"))
    cpu, peak = each(runs, lambda one: one.cpu), each(runs, lambda one: one.peak_kib)
    new, cached, applied = (cpu[name] - cpu["without"] for name in ("new", "cached", "applied"))
    return AddedCosts(new, peak["new"] - peak["without"], cached, applied)


def _real_figures(bench: Session, name: str, command: Command, seconds: float) -> list[Figure]:
    costs = _added_costs(bench, command)
    return [
        Figure(f"{name}: s, new", costs.new_seconds, at_most(seconds), digits=3),
        Figure(f"{name}: s, cached", costs.cached_seconds, at_most(seconds / 10), digits=3),
        Figure(f"{name}: s, in all", costs.seconds_in_all, digits=3),
    ]


def run(bench: Session) -> None:
    compiler = output_of("g++", "-print-prog-name=cc1plus").strip()
    few = bench.size(20_000, 2_000)
    small, large = (_added_costs(bench, [_generated(count)]) for count in (few, 10 * few))
    bench.report.figures(
        [
            *_real_figures(bench, "lua", [workloads.LUA.build(build.PLAIN), "-v"], 0.1),
            *_real_figures(bench, "cc1plus", [compiler, "-quiet", "/dev/null", "-o", "out.s"], 5),
            Figure("time per function, at ten times as many", large.new_seconds / small.new_seconds / 10, LINEAR),
            Figure("memory per function, likewise", large.new_kib / small.new_kib / 10, LINEAR),
        ]
    )
