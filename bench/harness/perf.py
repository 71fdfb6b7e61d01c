"""Records with `perf record`, and reads its samples."""

import re
from pathlib import Path

from .process import Command, Failure, output_of
from .session import Session

RATE = 1000
MAPPING = r"PERF_RECORD_MMAP2.*\[(\w+)\(\w+\) @ (\w+) .*: r-xp "


def record(command: Command, event: str = "cpu-clock") -> Command:
    # Without the work on build IDs and BPF programs, which is no part of sampling.
    lean = ["--quiet", "--no-buildid", "--no-buildid-cache", "--no-bpf-event"]
    return ["perf", "record", *lean, "-o", "perf.data", "-e", event, "-F", RATE, "--", *command]


def is_allowed(bench: Session) -> bool:
    try:
        bench.run(record(["true"]))
    except Failure:
        bench.report.skip("`perf record`, which does not run here (see kernel.perf_event_paranoid)")
        return False
    return True


def seconds(folder: Path) -> float:
    periods = output_of("perf", "script", "-i", "perf.data", "-F", "period", cwd=folder)
    return sum(map(int, periods.split())) / 1e9


def addresses_in(executable: Path, folder: Path) -> list[int]:
    """Link-time addresses of the samples in a PIE, whose code GNU ld puts at its file offset."""
    text = output_of(
        "perf", "script", "-i", "perf.data", "-F", "ip,dso", "--show-mmap-events", cwd=folder
    )
    name = re.escape(str(executable))
    mapping = re.search(MAPPING + name, text)
    if not mapping:
        raise Failure(f"perf saw no mapping of {executable}")
    bias = int(mapping[1], 16) - int(mapping[2], 16)
    return [int(ip, 16) - bias for ip in re.findall(rf"^ *(\w+) \({name}\)$", text, re.MULTILINE)]
