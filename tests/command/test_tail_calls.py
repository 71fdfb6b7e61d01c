"""A function that ends in a jump is the caller, though the callee returns past it."""

import re

import pytest
from ports.targets import CROSS_TARGETS, case
from support.command import column, gmon2, report
from support.counting import cold_and_hot, record_calls
from support.gprof import Report
from support.lab import UNPROFILED
from support.marks import x86_64_only

SOURCE = "command/tail_calls.c"
DIRECT = {
    "top": {"main": 100},
    "middle": {"top": 100},
    "leaf": {"middle": 100},
    "left": {"fork_in_the_road": 10},
    "joint": {"left": 10, "right": 30},
    "after_uncounted": {"uncounted": 100},
}
TRUTH = {
    **DIRECT,
    "pointed_at": {"through_pointer": 100},
    "shared": {"main": 25, "always_jumps": 25},
    "helper": {"sometimes_jumps": 12},
    "common_end": {"has_two_ways": 100},
    "far_leaf": {"relay": 199, "rare_handler": 1, "elsewhere": 100},
    "ping": {"main": 100, "pong": 4950},
    "pong": {"ping": 4950},
    "serve": {"play": 100, "volley": 2450},
    "volley": {"serve": 2500},
}


def callers(lab, *arguments, of=TRUTH):
    graph = Report(gmon2(lab, "gprof", "-b", *arguments).stdout).callers
    return {name: dict(graph[name]) for name in of}


def test_the_truth_is_what_a_build_without_tail_calls_shows(lab):
    lab.build(SOURCE, "-O2", "-fno-optimize-sibling-calls")
    lab.run("./prog")
    assert {name: lab.gprof().callers[name] for name in TRUTH} == TRUTH


@pytest.mark.parametrize("build", ["gcc -O2", "gcc -Os -no-pie -fno-pie", "gcc -O2 -fcf-protection", "clang -O2"])
def test_true_callers_from_either_file(lab, build):
    compiler, *flags = build.split()
    lab.build(SOURCE, *flags, cc=compiler)
    lab.run("./prog", env={"GMON2_PROFILE": "full.pb"})
    assert lab.gprof().callers["leaf"] == {"main": 100}
    assert callers(lab, "prog", "gmon.out") == TRUTH
    assert callers(lab, "full.pb") == TRUTH
    assert column(report(lab, "--callers", "joint", "--exe", "prog"), "calls") == TRUTH["joint"]


@x86_64_only
@cold_and_hot
@pytest.mark.parametrize("build", ["gcc -O2", "gcc -Os -no-pie -fno-pie", "clang -O2 -fcf-protection"])
def test_true_callers_without_pg(lab, build, patch):
    compiler, *flags = build.split()
    lab.build(SOURCE, *flags, cc=compiler, **UNPROFILED)
    record_calls(lab, "./prog", env={"GMON2_PATCH": patch})
    assert callers(lab, "gmon2.pb") == TRUTH


def test_glibcs_rounded_addresses(lab):
    lab.build(SOURCE, "-O2", libs=[])
    lab.run("./prog")
    assert lab.gprof(ours=False).callers["leaf"] == {"main": 100}
    assert callers(lab, "prog", of=DIRECT) == DIRECT


def test_no_call_is_moved_twice_and_no_binary_is_needed_later(lab):
    lab.build(SOURCE, "-O2")
    gmon2(lab, "record", "-q", "./prog")
    gmon2(lab, "merge", "-o", "again.pb", "gmon2.pb")
    gmon2(lab, "export", "-f", "gmon", "-o", "gmon.out", "again.pb")
    assert callers(lab, "prog", "gmon.out") == TRUTH
    assert lab.gprof().callers["leaf"] == TRUTH["leaf"]
    (lab.dir / "prog").unlink()
    assert callers(lab, "again.pb") == TRUTH


def test_a_line_has_the_calls_of_its_jump(lab):
    lab.build(SOURCE, "-O2")
    lab.run("./prog")
    assert report(lab, "--by", "line", "--exe", "prog")["middle"]["calls"] == 100


@pytest.mark.parametrize("flags", ["", "-fno-plt", "-fcf-protection -Wl,-z,ibtplt"])
@pytest.mark.parametrize("pg", [True, False])
def test_stacks_have_the_functions_that_jumped(lab, flags, pg):
    options = {"pg": pg, "libs": []}
    shared = ["-shared", "-fPIC", "-O2", *flags.split()]
    library = lab.build("command/tail_calls_library.c", *shared, out="libtail.so", **options)
    lab.build(SOURCE, "-O2", "-DWITH_LIBRARY", *flags.split(), pg=pg, libs=[library])
    gmon2(lab, "record", "-q", "./prog", "spin")
    folded = gmon2(lab, "export", "-f", "folded").stdout
    assert set(re.findall(r"(?m);(main;.*leaf) \d+$", folded)) == {
        "main;handler;relay;far_leaf" if pg else "main;far_leaf",
        "main;elsewhere;far_leaf",
        "main;top;middle;leaf",
        "main;library_top;library_leaf",
    }
    rows = report(lab, "--callers", "library_leaf")
    assert list(rows) == ["library_top"] and rows["library_top"]["calls"] == (100 if pg else 0)


def test_every_table_has_the_frames_below_a_call_through_a_pointer(lab):
    lab.build(SOURCE, "-O2")
    lab.run("./prog", "spin", env={"GMON2_PROFILE": "full.pb"})
    gmon2(lab, "merge", "-o", "again.pb", "full.pb")
    once, twice = (gmon2(lab, "export", "-f", "folded", name).stdout for name in ["full.pb", "again.pb"])
    assert once == twice and "always_jumps;shared" not in twice
    for name in "full.pb", "again.pb":
        times = column(report(lab, "--callers", "far_leaf", name), "total")
        assert set(times) == {"relay", "elsewhere"}
        assert report(lab, name)["handler"]["total"] == pytest.approx(times["relay"], abs=0.005)


@pytest.mark.parametrize("build", [case(name, "gcc") for name in CROSS_TARGETS])
def test_other_architectures(lab, build):
    target, _ = build
    # glibc's own runtime serves, so that no cross build is needed.
    lab.build(SOURCE, "-O2", "-static", cc=target.gcc, libs=[])
    lab.run(*target.emulator, "./prog")
    for name in ["middle", "leaf", "joint"]:
        assert column(report(lab, "--callers", name, "--exe", "prog"), "calls") == TRUTH[name]
