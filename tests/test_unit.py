"""Runs each Check suite that Meson built."""

import json
import subprocess

import pytest
from support.paths import BUILD

SUITES = json.loads(subprocess.check_output(["meson", "introspect", "--tests", BUILD]))


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite["name"])
def test_check_suite(ws, suite):
    result = ws.run(*suite["cmd"], status=None)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "100%: Checks:" in result.stdout and "Checks: 0," not in result.stdout
