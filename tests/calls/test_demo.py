"""scripts/demo, the first thing that a new user runs."""

import re

from support.gmon_file import GmonFile
from support.gprof import Report
from support.paths import ROOT


def test_demo_shows_every_call_beside_glibcs_count(lab):
    output = lab.run(ROOT / "scripts" / "demo", timeout=900).stdout
    _, glibc, libgmon2, no_rebuild = re.split(r"^== .* ==$", output, flags=re.MULTILINE)
    assert re.search(r" 2000000 +is_prime$", no_rebuild, re.MULTILINE)
    for part in glibc, libgmon2, no_rebuild:
        assert "4 threads made 2000000 calls of is_prime, found 148933 primes" in part
    assert 0 < Report(glibc).calls["is_prime"] <= 2_000_000
    assert Report(libgmon2).calls["is_prime"] == 2_000_000
    assert Report(libgmon2).calls["count_primes"] == 4
    assert Report(libgmon2).percent["is_prime"] > 50
    for name, ours in ("with-glibc", False), ("with-libgmon2", True):
        assert GmonFile(ROOT / "build" / "demo" / name / "gmon.out").written_by_libgmon2 == ours
