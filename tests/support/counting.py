"""Runs programs under gmon2 record --calls."""

import pytest

from .command import gmon2, report_rows

UNKNOWN = "unknown"
# With `on`, each arc gets its own stub at its first call. Otherwise most stay with the hook.
cold_and_hot = pytest.mark.parametrize("patch", ["auto", "on"])


def record_calls(lab, *command, option="--calls", env=None, **options):
    """Asserts that the program prints what it does when it runs alone. Gives what record says."""
    plain = lab.run(*command, **options)
    env = {"XDG_CACHE_HOME": str(lab.dir / "cache"), **(env or {})}
    result = gmon2(lab, "record", option, "--", *command, env=env, **options)
    assert result.stdout == plain.stdout
    return result.stderr


def counts(lab, *arguments):
    """Each function's calls by its name, or UNKNOWN."""
    rows = report_rows(lab, *arguments)
    return {row["name"]: UNKNOWN if row.get("calls_unknown") else row["calls"] for row in rows}


def among(found, expected):
    return {name: found.get(name) for name in expected}
