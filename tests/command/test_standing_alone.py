"""What record and merge write needs no binary."""

import shutil

import pytest
from support.command import column, gmon2, refusal, report, report_rows
from support.lab import UNPROFILED

VIEWS = [
    ["report", "--json"],
    ["report", "--json", "--inline"],
    ["report", "--json", "--by", "line"],
    ["report", "--json", "--inline", "--callers", "spin_ms"],
    ["export", "--format", "folded"],
]

NAMESAKE = """#include "load.h"
static DISTINCT void helper(void) { spin_ms(20); }
static inline __attribute__((always_inline)) void step(void) { spin_ms(20); }
void %s(void) { helper(); step(); }
"""


def views(lab, name):
    return [gmon2(lab, *view, name).stdout for view in VIEWS]


def build_namesakes(lab):
    for name in "first", "second":
        (lab.dir / f"{name}.c").write_text(NAMESAKE % name)
    (lab.dir / "main.c").write_text("void first(void), second(void); int main(void) { first(); second(); }")
    lab.build(lab.dir / "main.c", "first.c", "second.c")


@pytest.mark.parametrize("source", ["command/callers.c", "command/includes_body.c", None])
def test_tables_are_the_same_without_the_binary(lab, source):
    lab.build(source) if source else build_namesakes(lab)
    lab.run("./prog", env={"GMON2_PROFILE": "run.pb"})
    gmon2(lab, "merge", "-o", "merged.pb", "run.pb")
    from_dwarf = views(lab, "run.pb")
    assert views(lab, "merged.pb") == from_dwarf
    (lab.dir / "prog").unlink()
    assert views(lab, "merged.pb") == from_dwarf
    gmon2(lab, "merge", "-o", "again.pb", "merged.pb")
    assert views(lab, "again.pb") == from_dwarf


def test_namesakes_stay_apart(lab):
    build_namesakes(lab)
    gmon2(lab, "record", "-q", "./prog")
    (lab.dir / "prog").unlink()
    rows = report_rows(lab, "--inline")
    symbols = [row["symbol"] for row in rows]
    assert [symbols.count(name) for name in ("helper", "step", "spin_ms")] == [2, 2, 1]


SORTS = """#include <algorithm>
#include <vector>
int main() {
    std::vector<unsigned> up(300000);
    for (unsigned i = 0; i < up.size(); i++) up[i] = i * 2654435761u;
    auto down = up;
    std::sort(up.begin(), up.end(), [](unsigned a, unsigned b) { return a % 999983 < b % 999983; });
    std::sort(down.begin(), down.end(), [](unsigned a, unsigned b) { return a % 999979 > b % 999979; });
    return up[7] == down[7];
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_template_keeps_the_place_of_its_lambda(lab, compiler):
    (lab.dir / "sorts.cc").write_text(SORTS)
    lab.run(compiler, "-O2", "-g", "sorts.cc", "-o", "prog")
    gmon2(lab, "record", "-q", "./prog")
    table = gmon2(lab, "report").stdout
    assert "(lambda at sorts.cc:7)" in table and "(lambda at sorts.cc:8)" in table
    (lab.dir / "prog").unlink()
    assert gmon2(lab, "report").stdout == table
    gmon2(lab, "merge", "-o", "again.pb", "gmon2.pb")
    assert gmon2(lab, "report", "again.pb").stdout == table


def test_pprof_needs_no_binary_either(recorded):
    (recorded.dir / "prog").unlink()
    result = recorded.run("go", "tool", "pprof", "-top", "-lines", "gmon2.pb")
    assert "spin_ms" in result.stdout and "callers.c:" in result.stdout


def test_a_binary_that_is_gone_costs_only_its_own_names(lab):
    lab.build("command/callers.c")
    lab.build("command/callers.c", "-DEXTRA_CODE", out="temporary")
    told = gmon2(lab, "record", "-q", "sh", "-c", "./prog; ./temporary 7; rm temporary").stderr
    assert "temporary: No such file or directory, so its functions are shown as one" in told
    calls = column(report(lab), "calls")
    assert (calls["leaf"], calls["[temporary]"]) == (1000, 12)
    for command in ["flame"], ["gprof"], ["diff", "gmon2.pb", "gmon2.pb"], *VIEWS:
        assert "warning" in gmon2(lab, *command).stderr


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_directory_of_binaries(lab, flags):
    for folder in "builds/new", "builds/old/bin", "builds/installed":
        (lab.dir / folder).mkdir(parents=True)
    lab.build("command/callers.c", *flags)
    lab.build("command/callers.c", *flags, "-DEXTRA_CODE", out="builds/new/prog", **UNPROFILED)
    lab.run("strip", "-o", "builds/installed/prog", "prog")
    lab.run("./prog", env={"GMON2_PROFILE": "gmon2.pb"})
    shutil.move(lab.dir / "prog", lab.dir / "builds/old/bin")
    assert report(lab, "--exe", "builds")["leaf"]["calls"] == 1000
    assert gmon2(lab, "report", "--exe", "builds/").stderr == ""
    assert "leaf" not in report(lab, "--exe", "builds/new")
    assert "is a directory" in refusal(lab, "report", "--exe", "builds", "gmon.out")
