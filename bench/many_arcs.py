"""A million distinct arcs.

100 and then 1,000 callers each call 1,000 functions once. CPU time and peak memory, writing
included, are taken beyond those of a run with no callers, and divided by the number of arcs.
"""

from pathlib import Path

from .harness import build, runtimes
from .harness.report import LINEAR, Figure, exactly
from .harness.session import Run, Session, Variants
from .harness.stats import Series, each

CALLEES = 1000
SIZES = {"100,000": 100, "1,000,000": 1000}


def arcs_program(*flags: str) -> Path:
    # gcc would fold some of the identical callers into one.
    return build.program("many_arcs", [*build.PROFILED, "-fno-ipa-icf", *flags])


def cost_figures(cost: dict[str, Series], unit: str) -> list[Figure]:
    """From the cost of no arcs and of each of the SIZES."""
    per_arc = {size: (cost[size] - cost["0"]) / (count * CALLEES) for size, count in SIZES.items()}
    small, large = per_arc.values()
    return [
        *(
            Figure(f"{unit} per arc, at {size}", series, digits=0)
            for size, series in per_arc.items()
        ),
        Figure(f"{unit} per arc, 1,000,000 / 100,000", large / small, LINEAR),
    ]


def _miscounted_arcs(run: Run, callers: int) -> int:
    # Each caller has an arc from main, and main has one from the entry point.
    expected = callers * CALLEES + callers + 1
    counts = list(run.gmon().calls_by_arc.values())
    return max(expected, len(counts)) - min(expected, counts.count(1))


def run(bench: Session) -> None:
    program, env = arcs_program(), runtimes.libgmon2()
    variants: Variants = {
        size: ([program, callers], env) for size, callers in {"0": 0, **SIZES}.items()
    }
    runs = bench.compare(variants, rounds=7)
    wrong = _miscounted_arcs(bench.run([program, 1000], env), 1000)
    bench.report.figures(
        [
            Figure("arcs missing or miscounted, of 1,000,000", Series.of([wrong]), exactly(0), 0),
            *cost_figures(each(runs, lambda one: one.cpu * 1e9), "ns"),
            *cost_figures(each(runs, lambda one: one.peak_kib * 1024), "bytes"),
        ]
    )
