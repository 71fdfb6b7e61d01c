"""gmon2 report."""

import re

import pytest
from support.command import column, gmon2, on_terminal, refusal, report, report_rows
from support.paths import PROGRAMS
from support.pprof_writer import SyntheticProfile
from support.tolerance import about

MAP_LOOKUP = "_ZNSt3mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEiSt4lessIS5_ESaISt4pairIKS5_iEEEixERS9_"


def test_recursion_counts_once_in_inclusive_time(known):
    rows = report(known)
    assert column(rows, "self") == {"read": 0.5, "serve": 0.4, "walk": 0.1}
    assert column(rows, "total") == {"read": 0.5, "serve": 0.7, "walk": 0.3, "main": 0.3}
    assert column(rows, "calls") == {"read": 2**33 + 5, "walk": 11}


def test_by_thread_region_and_module(known):
    assert column(report(known, "--by", "thread"), "self") == {"worker (8)": 0.7, "main (7)": 0.3}
    regions = report(known, "--by", "Region")
    assert column(regions, "self") == {"[no region]": 0.5, "load/a\\/b": 0.3, "load": 0.2}
    assert regions["load"]["total"] == 0.5
    assert column(report(known, "--by", "module"), "self") == {"synthetic": 1}


@pytest.mark.parametrize(
    "selection, expected",
    [
        (["--thread", "8"], {"serve": 0.4, "read": 0.3}),
        (["--thread", "main"], {"read": 0.2, "walk": 0.1}),
        (["--region", "load"], {"read": 0.5}),
        (["--region", "a/b"], {"read": 0.3}),
        (["--region", "load/a\\/b"], {"read": 0.3}),
        (["--region", "load", "--thread", "main (7)"], {"read": 0.2}),
    ],
)
def test_selection(known, selection, expected):
    assert column(report(known, *selection), "self") == expected


def test_a_selection_that_matches_nothing_lists_the_choices(known):
    assert "'main (7)', 'worker (8)'" in refusal(known, "report", "--thread", "9")
    assert "no region 'a'; it has 'load'" in refusal(known, "report", "--region", "a")
    assert "did you mean 'serve'" in refusal(known, "report", "--callers", "SERV")


def test_callers_and_callees(known):
    callers = report(known, "--callers", "read")
    assert column(callers, "total") == {"serve": 0.3, "walk": 0.2}
    assert column(callers, "calls") == {"serve": 2**33, "walk": 5}
    assert column(report(known, "--callees", "walk"), "calls") == {"read": 5, "walk": 10}


def test_text_says_where_the_rest_went(known):
    text = gmon2(known, "report", "--limit", "1", "--thread", "worker").stdout
    assert re.search(r"0\.400 +57\.1 +0\.700 +100\.0 +- +serve\n", text)
    assert "0.300 s  in 1 more rows" in text
    assert "0.300 s  outside the chosen thread" in text
    assert "0.100 s  profiler" in text


def test_sorting(known):
    assert list(report(known, "--sort", "total", "-n", "2")) == ["serve", "read"]
    assert list(report(known, "-scalls", "-n2")) == ["read", "walk"]


def test_it_fits_the_terminal(lab):
    profile = SyntheticProfile().time([MAP_LOOKUP], 90).time(["漢" * 90], 80)
    for number in range(40):
        profile.time([f"f{number}"], 1)
    profile.write(lab.dir / "gmon2.pb")
    shown = on_terminal(lab, "report", columns=60)
    assert max(len(line) + line.count("漢") for line in shown.splitlines()) <= 60
    assert "std::map<>::operator[]" in shown and "12 more rows" in shown
    assert "std::char_traits<char>" in gmon2(lab, "report", "--full-names").stdout
    assert report(lab, "--callers", "std::map::operator[]") == {}


def test_names_stay_text(lab):
    SyntheticProfile().time(['a"\x1b[2J\n\udcff'], 1).write(lab.dir / "gmon2.pb")
    assert 'a"\\x1b[2J\\x0a\ufffd\n' in gmon2(lab, "report").stdout
    assert list(report(lab)) == ['a"\x1b[2J\n\ufffd']


def test_events_are_counted_in_their_own_unit(lab):
    profile = SyntheticProfile(period=1, types=(("page-faults", "count"), ("calls", "count")))
    profile.time(["touch"], 0.002).write(lab.dir / "gmon2.pb")
    assert "2000 page-faults sampled" in gmon2(lab, "report").stdout


def test_glibc_file_agrees_with_gprof(glibc_run):
    rows, stock = report(glibc_run, "--exe", "prog"), glibc_run.gprof(ours=False)
    assert column(rows, "calls") == +stock.calls == {"leaf": 1000, "work": 2, "cheap": 1, "costly": 1}
    assert rows["work"]["self"] == pytest.approx(stock.seconds["work"])
    assert rows["work"]["self"] > 0 and rows["work"]["total"] is None
    callers = report(glibc_run, "--exe", "prog", "--callers", "work")
    assert column(callers, "calls") == {"cheap": 1, "costly": 1}


def test_the_caller_that_takes_the_time_is_charged_with_it(recorded):
    rows = report(recorded)
    assert rows["costly"]["total"] == about(0.15)
    assert rows["cheap"]["total"] <= 0.005
    callers = report(recorded, "--callers", "work")
    assert column(callers, "calls") == {"costly": 1, "cheap": 1}
    assert callers["costly"]["total"] >= 0.95 * rows["work"]["total"]


def test_lines_and_inlined_frames(recorded):
    rows = report_rows(recorded, "--by", "line")
    source = (PROGRAMS / "command/callers.c").read_text().splitlines()
    (call,) = [row for row in rows if row["name"] == "costly" and row["calls"]]
    assert "the costly call" in source[call["line"] - 1] and call["total"] > 0.1
    assert rows[0]["name"] == "spin_ms" and rows[0]["file"].endswith("load.h")
    assert report(recorded, "--inline")["inlined_wait"]["total"] > 0.1
    assert "inlined_wait" not in report(recorded)


def test_threads_and_regions_of_a_real_run(lab):
    lab.build("command/regions.c")
    gmon2(lab, "record", "./prog")
    assert report(lab, "--thread", "worker")["leaf"]["calls"] == 320
    assert report(lab, "--region", "parse")["busy"]["total"] == about(0.12)
    gmon2(lab, "export", "--format", "gmon", "--region", "parse", "-o", "gmon.out")
    assert +lab.gprof().calls == {"leaf": 20, "busy": 1}
    assert lab.gprof().seconds["busy"] == about(0.12)
