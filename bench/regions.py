"""Beginning and ending a region.

A loop of `gmon2_region_begin(name); gmon2_region_end();` within an outer region, timed by the
program's own CPU clock. With the full profile, each pair reads the clock twice and is counted.
"""

from .harness import build, runtimes
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each

SHORT_NAME, LONG_NAME = "request", "GET /api/v2/customers/orders/open"


def run(bench: Session) -> None:
    program, pairs = build.program("region_pairs"), bench.size(3_000_000, 300_000)
    full = runtimes.libgmon2(profile="full.pb")
    runs = bench.compare(
        {
            f"a name of {len(SHORT_NAME)} bytes": ([program, pairs, SHORT_NAME], full),
            f"a name of {len(LONG_NAME)} bytes": ([program, pairs, LONG_NAME], full),
            "no full profile": ([program, pairs, SHORT_NAME], runtimes.libgmon2()),
        },
        rounds=5,
    )
    time = each(runs, lambda one: one.figure("ns per pair"))
    bench.report.figures(
        [Figure(f"{name}, ns per pair", series, at_most(150), digits=0) for name, series in time.items()]
    )
