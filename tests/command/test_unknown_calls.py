"""Functions that `record --calls` could not count, in report and diff."""

import re

import pytest
from support.command import gmon2, gmon2_json, report
from support.pprof_writer import SyntheticProfile


def write(path, uncounted, calls):
    """The functions have the offsets 0 to 3."""
    comments = [f"#uncounted: {uncounted} in synthetic"] if uncounted else []
    profile = SyntheticProfile(comments=comments, functions=("hard", "idle", "main", "plain"))
    profile.time(["hard", "main"], 5).calls("main", "plain", 100)
    for name, count in calls.items():
        profile.calls("main", name, count)
    profile.write(path)


def test_report(lab):
    write(lab.dir / "gmon2.pb", "0,1", {"hard": 3})
    rows = report(lab, "--per-call")
    assert [name for name, row in rows.items() if row.get("calls_unknown")] == ["hard", "idle"]
    assert (rows["hard"]["calls"], rows["hard"]["total_per_call"], rows["plain"]["calls"]) == (None, None, 100)
    assert "idle" not in report(lab, "--focus", "hard")
    assert report(lab, "--match", "idle")["idle"]["calls_unknown"]
    for options in ([], ["--tree"], ["--callees", "main"]):
        text = gmon2(lab, "report", *options).stdout
        assert re.search(r"\? +hard\n", text) and "could not count" in text


@pytest.mark.parametrize("uncounted", ["0,1", "all"])
def test_they_never_fail_the_gate(lab, uncounted):
    write(lab.dir / "old", uncounted, {"hard": 3})
    write(lab.dir / "new", None, {"hard": 3000, "idle": 5000})
    gmon2(lab, "diff", "--fail-above=0", "old", "new")
    rows = gmon2_json(lab, "diff", "old", "new")["rows"]
    assert rows == []


def test_diff_marks_them(lab):
    write(lab.dir / "old", "0", {})
    SyntheticProfile().time(["hard", "main"], 500).calls("main", "hard", 7).write(lab.dir / "new")
    assert re.search(r"\+0.495 +\? +7 +\? .* hard\n", gmon2(lab, "diff", "old", "new").stdout)
    first = gmon2_json(lab, "diff", "old", "new")["rows"][0]
    assert (first["old_calls"], first["new_calls"], first["calls_unknown"]) == (None, 7, True)
