"""report --by region tells how often each region ran, and how long that took."""

import re

import pytest
from support.command import gmon2, report
from support.pprof_writer import SyntheticProfile
from support.workspace import LINK_GMON2

FIGURES = "runs", "mean", "median", "p99", "longest"


@pytest.fixture
def timed(lab):
    lab.build("command/set_clock.c", "-shared", "-fPIC", out="libclock.so", pg=False, libs=[])
    lab.build("command/timed_regions.c", libs=[*LINK_GMON2, "-L.", "-Wl,-rpath,$ORIGIN", "-lclock"])
    return lab


def timings(lab, *options):
    """Runs, and the four times in microseconds."""
    rows = report(lab, "--by", "region", *options).items()
    return {
        name: [row["runs"], *(round(row[key] * 1e6, 3) for key in FIGURES[1:])]
        for name, row in rows
        if row["runs"]
    }


def recorded(lab, scenario):
    gmon2(lab, "record", "-q", "./prog", scenario)
    return timings(lab)


def test_percentiles_of_a_known_spread(timed):
    runs, mean, median, p99, longest = recorded(timed, "spread")["request"]
    assert (runs, mean, longest) == (1001, pytest.approx(3500500 / 1001, abs=0.001), 3000000)
    assert (median, p99) == pytest.approx((501, 991), rel=0.03)
    text = gmon2(timed, "report", "--by", "region").stdout
    assert re.search(r"runs +mean +median +p99 +longest +region\n", text)
    assert re.search(r" 1001 +3\.50ms +\d{3}us +\d{3}us +3\.00s +request\n", text)


def test_a_run_includes_those_within_it_and_counts_once_it_has_ended(timed):
    assert recorded(timed, "nested") == {"outer": [3, *[25] * 4], "outer/a\\/b, in c": [6, *[10] * 4]}
    assert timings(timed, "--region", "a/b, in c").keys() == {"outer/a\\/b, in c"}


def test_threads_and_processes_add_up_and_can_be_chosen(timed):
    expected = {"request": [30, 300, 100, 700, 700], "across fork": [2, *[1] * 4]}
    assert recorded(timed, "threads_and_child") == expected
    assert timings(timed, "--thread", "quick/one") == {"request": [20, *[100] * 4]}


def test_runs_before_a_reset_or_with_recording_off_are_left_out(timed):
    assert recorded(timed, "reset_and_off") == {"request": [1, *[20] * 4]}


def test_merging_keeps_timings(timed):
    once = recorded(timed, "spread")["request"]
    gmon2(timed, "merge", "-o", "sum.pb", *["gmon2.pb"] * 40)
    assert timings(timed, "sum.pb") == {"request": [40 * once[0], *once[1:]]}


def test_millions_of_runs_take_little_room(timed):
    timed.play("millions", env={"GMON2_PROFILE": "gmon2.pb"})
    assert (timed.dir / "gmon2.pb").stat().st_size < 100_000
    assert timings(timed)["request"] == pytest.approx([2000000, 49999.5, 50000, 99000, 99999], rel=0.03)


def test_a_region_that_only_waits_is_timed_by_the_real_clock(lab):
    source = lab.dir / "naps.c"
    source.write_text(
        "#include <gmon2.h>\n#include <unistd.h>\n"
        'int main(void) { gmon2_region_begin("nap"); usleep(50000); gmon2_region_end(); }'
    )
    for link in (), ("-static",):
        lab.build(source, *link)
        lab.play(env={"GMON2_PROFILE": "gmon2.pb"})
        assert 50_000 <= timings(lab)["nap"][-1] < 5_000_000


@pytest.mark.parametrize(
    "rest",
    [
        "runs, in t/r",
        "runs 0/5, in t/r",
        "runs 1/, in t/r",
        "runs 1/5",
        "runs 1/5, in r",
        "runs -1/5, in t/r",
    ],
)
def test_a_damaged_comment_is_only_text(lab, rest):
    comments = [f"#region: thread 1, {rest}", "#region: thread 1, runs 2/8000, in t/r"]
    profile = SyntheticProfile(comments=comments)
    profile.time(["main"], 100)
    profile.write(lab.dir / "gmon2.pb")
    assert timings(lab) == {"r": [2, *[4] * 4]}
