"""The environments that give one -pg binary each of the runtimes."""

from . import build
from .paths import LIBRARY

Environment = dict[str, str]


def glibc() -> Environment:
    return {}


def floor() -> Environment:
    return {"LD_PRELOAD": str(build.library("idle_runtime"))}


def call_counter() -> Environment:
    """Prints the figure `calls`: the truth that profilers are held to."""
    return {"LD_PRELOAD": str(build.library("idle_runtime", "-DCOUNT_CALLS"))}


def libgmon2(**settings: str | int) -> Environment:
    """`sampler="timer"` stands for GMON2_SAMPLER=timer."""
    variables = {f"GMON2_{name.upper()}": str(value) for name, value in settings.items()}
    return {"LD_PRELOAD": str(LIBRARY), **variables}
