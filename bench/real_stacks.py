"""Whole stacks and names in programs that are not built for profiling.

`gmon2 record` on node with `--perf-basic-prof`, a libgmp program, `openssl speed` and Debian's
python3, for three to five seconds each. The first figure is the share of the time whose stack is not
truncated and begins in libc or the loader, where a thread starts. Then the share whose innermost
function has a name, and the same for `perf record` of user time, in a run of its own.
"""

import re

from .harness import build, perf
from .harness.paths import BENCH, COMMAND
from .harness.process import Command, output_of
from .harness.report import Figure, at_least
from .harness.session import Session
from .harness.stats import Series

PACKAGES = ["bench-stacks"]
# A stripped program's _start has no name, and neither has clone without libc's debug file.
THREAD_START = re.compile(
    r"([^;]*;)?__libc_start_main|_*clone3?\b|_start\b|_dl_start|\[?(libc\.so|ld-linux)"
)
UNNAMED = re.compile(r"(^|;)(\[[^;]*\]|[^;]*\+0x[0-9a-f]+)$")
PYTHON_WORK = """
import decimal, hashlib, json, re, sys, time, zlib
while time.process_time() < float(sys.argv[1]):
    text = json.dumps([{"id": i, "name": f"n{i * 7919 % 1000}"} for i in range(5000)])
    sorted(re.findall(r"\\w+", text)), json.loads(text), decimal.Decimal(2).ln()
    hashlib.sha256(zlib.compress(text.encode())).digest()
"""


def programs(bench: Session) -> dict[str, Command]:
    seconds = bench.size(3, 1)
    libgmp = build.program("big_numbers", [*build.PLAIN, "-Wl,--no-as-needed", "-lgmp"])
    ciphers = ["sha256", "aes-128-cbc", "rsa2048"]
    return {
        "node": ["node", "--perf-basic-prof", BENCH / "programs" / "words.js", seconds],
        "libgmp": [libgmp, seconds],
        "openssl": ["openssl", "speed", "-seconds", 1, "-bytes", 1024, *ciphers],
        "python3": ["/usr/bin/python3", "-c", PYTHON_WORK, seconds],
    }


def recorded_stacks(bench: Session, command: Command) -> list[tuple[str, float]]:
    """Each stack from its outermost frame, with its time."""
    folder = bench.run([COMMAND, "record", "-o", "full.pb", "--", *command]).folder
    folded = output_of(COMMAND, "export", "--format=folded", "full.pb", cwd=folder)
    lines = (line.rpartition(" ") for line in folded.splitlines())
    return [(stack, float(time)) for stack, _, time in lines]


def percent_whole(stacks: list[tuple[str, float]]) -> float:
    whole = sum(
        time for stack, time in stacks if "[truncated]" not in stack and THREAD_START.match(stack)
    )
    return 100 * whole / sum(time for _, time in stacks)


def percent_named(stacks: list[tuple[str, float]]) -> float:
    named = sum(time for stack, time in stacks if not UNNAMED.search(stack))
    return 100 * named / sum(time for _, time in stacks)


def percent_named_by_perf(bench: Session, command: Command) -> float:
    folder = bench.run(perf.record(command, "cpu-clock:u")).folder
    samples = output_of("perf", "script", "-i", "perf.data", "-F", "ip,sym", cwd=folder).splitlines()
    return 100 * sum("[unknown]" not in sample for sample in samples) / len(samples)


def run(bench: Session) -> None:
    has_perf = perf.is_allowed(bench)
    figures = []
    for name, command in programs(bench).items():
        runs = [recorded_stacks(bench, command) for _ in range(bench.rounds(3))]
        whole, named = Series.of(map(percent_whole, runs)), Series.of(map(percent_named, runs))
        figures.append(Figure(f"{name}: whole stacks, %", whole, at_least(98), 1))
        if has_perf:
            by_perf = Series.of([percent_named_by_perf(bench, command) for _ in runs])
            figures += [
                Figure(f"{name}: named by perf, %", by_perf, digits=1),
                Figure(f"{name}: named, %", named, at_least(round(by_perf.median, 1)), 1),
            ]
    bench.report.figures(figures)
