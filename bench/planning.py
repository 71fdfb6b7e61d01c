"""Planning for `record --calls`.

What `--calls` adds to the CPU time of `gmon2 record`, the command's and the program's together, for
a program that ends at once. So it includes applying the plan. *New* starts with an empty cache.
The generated programs have 20,000 and 200,000 functions that call each other.
"""

import shutil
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


def _added_costs(bench: Session, command: Command) -> tuple[Series, Series, Series]:
    """Seconds with a new plan and with a cached one, and KiB with a new one."""
    cache = bench.scratch / "cache"

    def record(*options: str) -> Run:
        run = bench.run([COMMAND, "record", *options, "--", *command], {"XDG_CACHE_HOME": str(cache)})
        if options and "counted the calls of" not in run.stderr:
            raise Failure(f"no calls were counted\n{run.stderr}")
        return run

    runs: dict[str, list[Run]] = {"without": [], "new": [], "cached": []}
    for _ in range(bench.rounds(5)):
        shutil.rmtree(cache, ignore_errors=True)
        runs["without"].append(record())
        runs["new"].append(record("--calls"))
        runs["cached"].append(record("--calls"))
    cpu, peak = each(runs, lambda one: one.cpu), each(runs, lambda one: one.peak_kib)
    return cpu["new"] - cpu["without"], cpu["cached"] - cpu["without"], peak["new"] - peak["without"]


def _real_figures(bench: Session, name: str, command: Command, seconds: float) -> list[Figure]:
    new, cached, _ = _added_costs(bench, command)
    return [
        Figure(f"{name}: s, new", new, at_most(seconds), digits=3),
        Figure(f"{name}: s, cached", cached, at_most(seconds / 10), digits=3),
    ]


def run(bench: Session) -> None:
    compiler = output_of("g++", "-print-prog-name=cc1plus").strip()
    few = bench.size(20_000, 2_000)
    small, large = (_added_costs(bench, [_generated(count)]) for count in (few, 10 * few))
    bench.report.figures(
        [
            *_real_figures(bench, "lua", [workloads.LUA.build(build.PLAIN), "-v"], 0.1),
            *_real_figures(bench, "cc1plus", [compiler, "-quiet", "/dev/null", "-o", "out.s"], 5),
            Figure("time per function, at ten times as many", large[0] / small[0] / 10, LINEAR),
            Figure("memory per function, likewise", large[2] / small[2] / 10, LINEAR),
        ]
    )
