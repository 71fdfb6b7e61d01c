"""gmon2 gprof."""

import re

import pytest
from support.command import addresses, gmon2, refusal, report, write_gmon
from support.gprof import Report
from support.tolerance import about


def gprof(lab, *arguments, **options):
    return Report(gmon2(lab, "gprof", "-b", *arguments, **options).stdout)


@pytest.mark.parametrize("options", ["", "-l", "-A -x", "-w 40 -qwork -e cheap", "-i", "--wid 50 -T"])
def test_where_gprof_is_right_nothing_changes(glibc_run, options):
    words = ["prog", *options.split(), "gmon.out"]
    ours, stock = gmon2(glibc_run, "gprof", *words), glibc_run.run("gprof", *words)
    # gprof also numbers the symbols that it does not show.
    assert re.sub(r"\[\d+\]", "", ours.stdout) == re.sub(r"\[\d+\]", "", stock.stdout)


def test_time_in_the_plt_is_not_given_to_init(lab):
    lab.build("command/callers.c", libs=[])
    stub = re.search(r"^(\w+) <strtol@plt>:", lab.run("objdump", "-d", "prog").stdout, re.M)[1]
    write_gmon(lab.dir / "gmon.out", {int(stub, 16): 500}, [(0, addresses(lab)["main"], 1)])
    assert +gprof(lab, "prog").seconds == {"strtol@plt": 0.5}
    assert report(lab, "--exe", "prog")["strtol@plt"]["self"] == 0.5


def test_clones_and_openmp_regions_have_their_own_names(lab):
    binary = lab.build("command/clones.c", "-fopenmp", "-fno-toplevel-reorder", libs=[])
    before = binary.read_bytes()
    lab.run("./prog")
    assert lab.gprof(ours=False).calls["never_runs"] == 100
    mended = gprof(lab, "prog")
    assert mended.callers["scale.isra.0"] == {"main": 100}
    assert mended.seconds["main._omp_fn.0"] > 0
    assert "never_runs" not in mended.text
    by_line = gprof(lab, "-l", "prog").text
    assert "scale.isra.0 (clones.c:" in by_line and "never_runs" not in by_line
    assert "scale" not in gprof(lab, "-a", "prog").text
    assert binary.read_bytes() == before


def test_files_of_different_rates_and_their_sum(glibc_run):
    lab, at = glibc_run, addresses(glibc_run)
    arcs = [(at["main"] + 8, at["leaf"], 1)]
    write_gmon(lab.dir / "slow", {at["work"] + 4: 60000}, arcs, rate=100)
    write_gmon(lab.dir / "fast", {at["work"] + 4: 60000}, arcs, rate=1000)
    assert gprof(lab, "prog", "slow", "fast").seconds["work"] == 660
    gprof(lab, "-s", "prog", "fast", "fast")
    assert lab.gprof("prog", "gmon.sum").seconds["work"] == 120


def test_one_call_graph_spans_program_and_library(lab):
    library = lab.build("command/library.c", "-shared", "-fPIC", out="libpart.so", libs=[])
    lab.build("command/uses_library.c", libs=[library])
    gmon2(lab, "record", "./prog")
    spanning = gprof(lab, "prog", "gmon2.pb")
    assert spanning.callers["library_entry"] == {"main": 1}
    assert spanning.callers["library_inner"] == {"library_entry": 40}
    assert spanning.callers["callback"] == {"library_entry": 7}
    assert spanning.seconds_with_children["main"] == about(0.08)
    assert gprof(lab, "gmon2.pb").text == spanning.text
    assert re.search(r"1/1 +main \(uses_library.c:9 @", gprof(lab, "-l", "gmon2.pb").text)
    assert "40 -> {" in gprof(lab, "-A", "gmon2.pb").text
    assert "gmon2 merge" in refusal(lab, "gprof", "-s", "gmon2.pb")

    assert report(lab)["library_inner"]["module"] == "libpart.so"
    gmon2(lab, "export", "--format", "gmon", "--exe", library, "-o", "part.out")
    assert +lab.gprof(library, "part.out").calls == {"library_inner": 40, "library_entry": 1}


def test_gprofs_status_is_kept_and_no_file_is_left(glibc_run):
    scratch = glibc_run.dir / "tmp"
    scratch.mkdir()
    gmon2(glibc_run, "gprof", "prog", env={"GPROF": "false", "TMPDIR": str(scratch)}, status=1)
    assert not list(scratch.iterdir())
    assert "set GPROF" in refusal(glibc_run, "gprof", "prog", env={"GPROF": "./absent"}, status=127)
