"""Prints figures as Markdown, each beside its target."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .stats import Series


@dataclass(frozen=True)
class Target:
    text: str
    low: float = -math.inf
    high: float = math.inf

    def is_met(self, figure: Series) -> bool:
        return self.low <= figure.median <= self.high


def at_most(limit: float) -> Target:
    return Target(f"at most {limit:g}", high=limit)


def at_least(limit: float) -> Target:
    return Target(f"at least {limit:g}", low=limit)


def within(margin: float, of: float) -> Target:
    return Target(f"{of:g} ± {margin:g}", of - margin, of + margin)


def exactly(value: int) -> Target:
    return Target(f"exactly {value}", value, value)


# Ten times the input may cost twice as much for each item, as caches overflow and tables double.
# Quadratic growth would cost ten times as much.
LINEAR = Target("linear: at most 2", high=2)


@dataclass(frozen=True)
class Figure:
    name: str
    series: Series
    target: Target | None = None
    digits: int = 2


class Report:
    def __init__(self) -> None:
        self._benchmark = ""
        self._met = 0
        self._missed: list[str] = []
        self._skipped: list[str] = []

    def text(self, paragraph: str) -> None:
        print(paragraph, end="\n\n", flush=True)

    def section(self, benchmark: str, title: str, method: str) -> None:
        self._benchmark = benchmark
        self.text(f"## {title}")
        self.text(f"`bench/run {benchmark}`. {method}")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = [header, ["---"] * len(header), *rows]
        self.text("\n".join(f"| {' | '.join(cells)} |" for cells in lines))

    def figures(self, figures: Iterable[Figure]) -> None:
        self.table(["Figure", "Measured", "Target", "Result"], [self._row(one) for one in figures])

    def _row(self, figure: Figure) -> list[str]:
        cells = [figure.name, figure.series.text(figure.digits)]
        if figure.target is None:
            return [*cells, "", ""]
        if figure.target.is_met(figure.series):
            self._met += 1
            return [*cells, figure.target.text, "met"]
        self._missed.append(f"{self._benchmark}: {': '.join(cells)}; target {figure.target.text}")
        return [*cells, figure.target.text, "**MISSED**"]

    def skip(self, what: str) -> None:
        self._skipped.append(f"{self._benchmark}: {what}")
        self.text(f"Skipped: {what}.")

    def summary(self, failed: Sequence[str]) -> None:
        self.text("## Summary")
        self.text(f"Targets: {self._met} met, {len(self._missed)} missed.")
        lists = {"MISSED": self._missed, "Skipped": self._skipped, "FAILED": failed}
        if lines := [f"- {kind} {item}" for kind, items in lists.items() for item in items]:
            self.text("\n".join(lines))
