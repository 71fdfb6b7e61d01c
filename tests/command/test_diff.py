"""gmon2 diff."""

import json
import re

import pytest
from support.command import gmon2
from support.pprof_writer import SyntheticProfile


def changes(lab, *arguments):
    rows = json.loads(gmon2(lab, "diff", "--json", *arguments).stdout)["rows"]
    return {row["name"]: (row["old_calls"], row["new_calls"]) for row in rows}


def write_calls(path, counts):
    profile = SyntheticProfile()
    for name, count in counts.items():
        profile.calls("main", name, count).time([name], count)
    profile.write(path)


def test_across_a_rebuild_in_place(recorded):
    recorded.build("command/callers.c", "-DEXTRA_CODE", libs=[])
    gmon2(recorded, "record", "-o", "new.pb", "./prog", "1100")
    assert changes(recorded, "gmon2.pb", "new.pb")["leaf"] == (1000, 1100)


def test_gmon_files_of_two_builds(glibc_run):
    lab = glibc_run
    (lab.dir / "gmon.out").rename(lab.dir / "old.out")
    lab.build("command/callers.c", "-DEXTRA_CODE", out="new", libs=[])
    lab.run("./new", "7")
    assert changes(lab, "--old-exe", "prog", "--exe", "new", "old.out", "gmon.out")["leaf"] == (1000, 7)


def test_clones_match_their_original(lab):
    write_calls(lab.dir / "old", {"f": 5, "g.part.0": 2, "same": 1})
    write_calls(lab.dir / "new", {"f.constprop.0.isra.0": 4, "f.isra.1": 2, "g.part.3": 1, "same": 1})
    assert changes(lab, "old", "new") == {"f": (5, 6), "g.part": (2, 1)}
    assert re.search(r"0.005 +0.006 +\+0.001 +5 +6 +\+20.0% +f\n", gmon2(lab, "diff", "old", "new").stdout)


@pytest.mark.parametrize(
    "new, allowed, blamed",
    [
        ({"f": 110, "g": 900}, "10", None),
        ({"f": 111, "g": 900}, " 10 %", "f: calls rose from 100 to 111"),
        ({"f": 100, "g": 900}, "0", None),
        ({"f": 100, "g": 900, "added": 5}, "1", None),
        ({"f": 100, "g": 900, "added": 500}, "10", "[all]: calls rose from 1000 to 1500"),
    ],
)
def test_gate(lab, new, allowed, blamed):
    write_calls(lab.dir / "old", {"f": 100, "g": 900})
    write_calls(lab.dir / "new", new)
    result = gmon2(lab, "diff", "--fail-above", allowed, "old", "new", status=3 if blamed else 0)
    assert blamed in result.stderr if blamed else result.stderr == ""


def test_a_gate_with_no_calls_to_judge_does_not_pass(lab):
    SyntheticProfile().time(["f"], 1).write(lab.dir / "time")
    assert "build with -pg" in gmon2(lab, "diff", "--fail-above=5", "time", "time", status=1).stderr
