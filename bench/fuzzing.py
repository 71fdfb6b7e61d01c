"""AFL++ finds a planted crash.

`afl-fuzz` runs the tests' toy parser, which aborts on four bytes that it compares one by one, from
the input `seed` until the first crash. Blind guessing would take about 4 billion runs. Each round
has its own random seed, and at most 300 seconds.
"""

import re

from .harness import coverage
from .harness.paths import ROOT
from .harness.process import Failure, execute
from .harness.report import Figure
from .harness.session import Session
from .harness.stats import Series

PACKAGES = ["test-tracing"]

# AFL++ is to take the machine as it is, and to change none of its settings.
ENVIRONMENT = {
    "AFL_BENCH_UNTIL_CRASH": "1",
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_NO_UI": "1",
    "AFL_SKIP_BIN_CHECK": "1",
    "AFL_SKIP_CPUFREQ": "1",
}


def run(bench: Session) -> None:
    source = ROOT / "tests" / "programs" / "tracing" / "parser.c"
    parser = coverage.program(source, bench.scratch / "parser", "-O0")
    (bench.scratch / "seeds").mkdir()
    (bench.scratch / "seeds" / "seed").write_text("seed")
    seconds, runs = [], []
    for seed in range(1, bench.rounds(3) + 1):
        output = bench.scratch / f"findings-{seed}"
        options = ["-i", "seeds", "-o", str(output), "-s", str(seed), "-V", "300"]
        execute(["afl-fuzz", *options, "--", parser], bench.scratch, ENVIRONMENT)
        crash = min(output.glob("default/crashes/id*"), default=None)
        found = re.search(r"time:(\d+),execs:(\d+)", crash.name) if crash else None
        if not crash or not found or not crash.read_bytes().startswith(b"GMON"):
            raise Failure(f"afl-fuzz did not find the planted crash with seed {seed}")
        seconds.append(int(found[1]) / 1000)
        runs.append(float(found[2]))
    bench.report.figures(
        [
            Figure("elapsed seconds until the crash", Series.of(seconds), digits=1),
            Figure("runs until the crash", Series.of(runs), digits=0),
            Figure("runs a second", Series.of(runs) / Series.of(seconds), digits=0),
        ]
    )
