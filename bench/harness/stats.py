"""Figures with their spread, and the order in which variants are run."""

import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Series:
    """One value from each round. Arithmetic pairs the values of the same round."""

    values: tuple[float, ...]

    @staticmethod
    def of(values: Iterable[float]) -> "Series":
        return Series(tuple(values))

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def _paired(self, other: "Series | float") -> Iterable[tuple[float, float]]:
        if isinstance(other, Series):
            return zip(self.values, other.values)
        return ((value, other) for value in self.values)

    def __truediv__(self, other: "Series | float") -> "Series":
        return Series.of(left / right for left, right in self._paired(other))

    def __mul__(self, other: "Series | float") -> "Series":
        return Series.of(left * right for left, right in self._paired(other))

    def __sub__(self, other: "Series | float") -> "Series":
        return Series.of(left - right for left, right in self._paired(other))

    def text(self, digits: int = 2) -> str:
        def number(value: float) -> str:
            # Adding zero turns -0.0 into 0.0.
            return f"{round(value, digits) + 0.0:.{digits}f}"

        if len(self.values) == 1:
            return number(self.median)
        return f"{number(self.median)} ({number(min(self.values))} to {number(max(self.values))})"


def interleave(
    variants: Mapping[str, Callable[[], Result]],
    rounds: int,
    fewer: Mapping[str, int] | None = None,
) -> dict[str, list[Result]]:
    """Each round starts one variant later, so that none always has the same place.

    `fewer` limits slow variants to the first rounds.
    """
    names = list(variants)
    results: dict[str, list[Result]] = {name: [] for name in names}
    for index in range(rounds):
        first = index % len(names)
        for name in names[first:] + names[:first]:
            if index < (fewer or {}).get(name, rounds):
                results[name].append(variants[name]())
    return results


def each(
    results: Mapping[str, list[Result]], figure: Callable[[Result], float]
) -> dict[str, Series]:
    return {name: Series.of(map(figure, runs)) for name, runs in results.items()}
