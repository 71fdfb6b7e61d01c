"""Runs a scenario with GMON2_PROFILE set."""

from endings.harness import play
from full_profile.pprof_reader import PprofFile


def record(ws, *scenario, env=None, **options):
    """Gives the full profile and the program's output."""
    result = play(ws, *scenario, env={"GMON2_PROFILE": "full.pb", **(env or {})}, **options)
    assert result.stderr == ""
    return PprofFile(ws.dir / "full.pb"), result.stdout
