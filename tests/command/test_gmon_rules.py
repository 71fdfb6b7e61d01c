"""The runtime's gmon.out and the command's, of one run."""

from collections import Counter

import pytest
from support.command import addresses, gmon2
from support.gprof import Report
from support.pprof_writer import SyntheticProfile


def arcs(file):
    sums = Counter()
    for caller, callee, count in file.arcs:
        sums[caller, callee] += count
    return sums


def bins(file):
    sums = Counter()
    for histogram in file.histograms:
        sums.update({histogram.low + 2 * at: count for at, count in enumerate(histogram.bins) if count})
    return sums


def forms(file):
    return {(each.low % 512, each.high - each.low, each.rate, each.unit) for each in file.histograms}


def assert_agreement(lab, binary="prog", name="gmon.out"):
    gmon2(lab, "export", "-f", "gmon", "--exe", binary, "-o", "exported", "full.pb")
    runtimes, commands = lab.gmon(name), lab.gmon("exported")
    assert arcs(commands) == arcs(runtimes) and runtimes.calls
    assert forms(commands) == forms(runtimes)
    return bins(runtimes), bins(commands)


@pytest.mark.parametrize("setting", [{}, {"GMON2_RATE": "250"}, {"GMON2_EVENT": "page-faults"}], ids=str)
def test_an_executable(lab, setting):
    if "GMON2_EVENT" in setting:
        lab.require_perf()
    lab.build("command/callers.c")
    lab.run("./prog", env={"GMON2_PROFILE": "full.pb", **setting})
    runtimes, commands = assert_agreement(lab)
    # Each rounds in its own order.
    assert all(abs(runtimes[at] - commands[at]) <= 1 for at in {*runtimes, *commands})
    assert abs(runtimes.total() - commands.total()) <= 1


def test_a_call_that_ends_its_function(lab):
    lab.build("calls/last_instruction.c", "-fno-toplevel-reorder", "-falign-functions=1")
    lab.run("./prog", env={"GMON2_PROFILE": "full.pb"})
    assert_agreement(lab)
    starts = set(addresses(lab).values())
    assert any(arc.caller + 1 in starts for arc in lab.gmon("exported").arcs)


def test_a_library_that_has_an_entry_point(lab):
    flags = ["-shared", "-fPIC", "-Wl,-e,library_entry"]
    library = lab.build("command/library.c", *flags, out="libpart.so", libs=[])
    lab.build("command/uses_library.c", library)
    lab.run("./prog", env={"GMON2_PROFILE": "full.pb"})
    assert_agreement(lab)
    assert_agreement(lab, library, "libpart.so.gmon.out")


@pytest.mark.parametrize("event, unit, counts", [("cycles", "Mcycles", 9e4), ("cache-misses", "kcache-misses", 9e7)])
def test_events_have_the_runtimes_units(lab, event, unit, counts):
    profile = SyntheticProfile(types=((event, "count"), ("calls", "count")))
    profile.time(["f", "main"], 90000).calls("main", "f", 1).write(lab.dir / "gmon2.pb")
    text = gmon2(lab, "gprof", "-b").stdout
    assert f"counts as 1 {unit}." in text and Report(text).seconds["f"] == counts


def test_gprof_gets_the_rarest_callers_first_which_it_sorts_in_linear_time(lab):
    profile = SyntheticProfile()
    for number, count in enumerate([5, 1, 9, 3, 7]):
        profile.calls(f"f{number}", "helper", count)
    profile.write(lab.dir / "gmon2.pb")
    (lab.dir / "keep").write_text('#!/bin/sh\ncp "$3" gmon.out\n')
    (lab.dir / "keep").chmod(0o755)
    gmon2(lab, "gprof", "gmon2.pb", env={"GPROF": "./keep"})
    assert [arc.count for arc in lab.gmon().arcs if arc.count] == [1, 3, 5, 7, 9]
