"""The speed of gmon2 gprof.

CPU time of `gmon2 gprof -b`, gprof's included, on the full profile of a program with 10,000 and then
100,000 functions, 50 to a source file. They form a binary tree of calls, and each also calls one
helper, up to three times.
"""

from pathlib import Path

from .harness import runtimes
from .harness.paths import COMMAND
from .harness.process import Command, execute
from .harness.report import LINEAR, Figure
from .harness.session import Session
from .harness.stats import each

FUNCTIONS_IN_FILE = 50


def _function(name: str, callees: list[str], number: int) -> str:
    file, line = divmod(number, FUNCTIONS_IN_FILE)
    calls = "".join(f"call {callee}\n" for callee in callees)
    return (
        f'.file {file + 1} "part{file}.c"\n.globl {name}\n.type {name},@function\n{name}:\n'
        f".loc {file + 1} {2 * line + 1}\npush %rbp\nmov %rsp,%rbp\ncall *mcount@GOTPCREL(%rip)\n"
        f".loc {file + 1} {2 * line + 2}\n{calls}xor %eax,%eax\npop %rbp\nret\n.size {name},.-{name}\n"
    )


def _source(count: int) -> str:
    """In assembly, which builds in seconds."""
    parts = ['.section .note.GNU-stack,"",@progbits\n.text\n']
    for number in range(count):
        children = [f"f{child}" for child in (2 * number + 1, 2 * number + 2) if child < count]
        parts.append(_function(f"f{number}", children + ["helper"] * (1 + number % 3), number))
    return "".join([*parts, _function("helper", [], count), _function("main", ["f0"], count + 1)])


def _command(bench: Session, count: int) -> Command:
    program = bench.scratch / f"tree{count}"
    program.with_suffix(".s").write_text(_source(count))
    execute(["gcc", "-g", "-pg", program.with_suffix(".s"), "-o", program])
    folder = bench.run([program], runtimes.libgmon2(profile="full.pb")).folder
    profile: Path = (folder / "full.pb").rename(program.with_suffix(".pb"))
    return [COMMAND, "gprof", "-b", profile]


def run(bench: Session) -> None:
    counts = bench.size([10000, 100000], [1000, 10000])
    runs = bench.compare({str(count): (_command(bench, count), {}) for count in counts}, rounds=3)
    cpu = each(runs, lambda one: one.cpu)
    small, large = (cpu[str(count)] / count for count in counts)
    bench.report.figures(
        [
            *(Figure(f"seconds, at {count:,}", cpu[str(count)]) for count in counts),
            Figure(f"time per function, {counts[1]:,} / {counts[0]:,}", large / small, LINEAR),
        ]
    )
