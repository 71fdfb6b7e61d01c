"""What earlier releases wrote and linked must keep working. The values here never change."""

import platform
import shutil
import subprocess

import pytest
from support.command import column, gmon2, gmon2_json, report
from support.paths import LIBDIR, ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the binaries are x86-64's")

PROGRAM_CALLS = {"main": 1, "worker": 1, "leaf": 1234}
LIBRARY_CALLS = {"library_work": 1, "library_leaf": 56}


def with_release(ws, folder):
    shutil.copytree(ROOT / "tests/fixtures" / folder, ws.dir, dirs_exist_ok=True)
    return ws


def assert_calls_in_each_format(ws):
    assert ws.gprof().calls == PROGRAM_CALLS
    for arguments in ["recorded.pb"], ["--exe", "prog", "--exe", "libwork.so", "full.pb"]:
        assert column(report(ws, *arguments), "calls") == PROGRAM_CALLS | LIBRARY_CALLS


@pytest.fixture
def old(ws):
    return with_release(ws, "0.1.0")


def milliseconds(rows, name="self"):
    return {key: round(seconds * 1000) for key, seconds in column(rows, name).items()}


@pytest.mark.parametrize(
    "binary, name, calls, time",
    [
        ("prog", "gmon.out", PROGRAM_CALLS, {"worker": 60, "main": 27}),
        ("prog", "classic.out", PROGRAM_CALLS, {"worker": 60, "main": 30}),
        ("libwork.so", "libwork.so.gmon.out", LIBRARY_CALLS, {"library_work": 27}),
    ],
)
def test_gmon_file(old, binary, name, calls, time):
    rows = report(old, "--exe", binary, name)
    assert column(rows, "calls") == calls
    assert milliseconds(rows) == time
    assert old.gprof(binary, name, ours=name != "classic.out").calls == calls


def test_full_profile(old):
    arguments = ["--exe", "prog", "--exe", "libwork.so", "full.pb"]
    rows = report(old, *arguments)
    assert column(rows, "calls") == PROGRAM_CALLS | LIBRARY_CALLS
    assert milliseconds(rows) == {"worker": 60, "library_work": 27}
    assert milliseconds(rows, "total")["main"] == 27
    assert column(report(old, "--region", "batch", *arguments), "calls") == {"leaf": 1000}
    assert milliseconds(report(old, "--thread", "worker", *arguments)) == {"worker": 60}
    assert "calls: 1293" in gmon2_json(old, "report", *arguments)["summary"]


def test_recorded_profile_needs_no_binary(old):
    rows = report(old, "recorded.pb")
    assert column(rows, "calls") == PROGRAM_CALLS | LIBRARY_CALLS
    assert milliseconds(rows) == {"worker": 58, "library_work": 31, "[linux-vdso.so.1]": 5}


def test_old_program_runs_on_this_runtime_and_sums_with_its_old_profile(old):
    old.run("./prog", env={"LD_LIBRARY_PATH": f".:{LIBDIR}", "GMON2_OUT": "new.out"})
    twice = {name: 2 * count for name, count in PROGRAM_CALLS.items()}
    assert old.gprof("prog", "gmon.out", "new.out").calls == twice
    gmon2(old, "merge", "--output", "sum.out", "gmon.out", "new.out")
    assert column(report(old, "--exe", "prog", "sum.out"), "calls") == twice


def test_basic_blocks(old):
    gmon2(old, "merge", "--output", "sum.out", "blocks.out", "blocks.out")
    once = {8664: 7, 8685: 1, 8699: 7, 8718: 8, 8731: 1, 8753: 1, 8768: 1}
    assert dict(old.gmon("sum.out").blocks) == {address: 2 * count for address, count in once.items()}
    old.run("./blocks", env={"LD_LIBRARY_PATH": str(LIBDIR)})
    assert dict(old.gmon().blocks) == once


@pytest.fixture
def with_ranks(ws):
    return with_release(ws, "after-0.1.0")


def test_profiles_with_a_command_line(with_ranks):
    assert_calls_in_each_format(with_ranks)
    assert milliseconds(report(with_ranks, "recorded.pb")) == {"worker": 63, "library_work": 29}


def test_ranks_limits_and_escaped_names(with_ranks):
    ranks = ["job-0.pb", "job-1.pb"]
    regions = report(with_ranks, "--by", "region", *ranks)
    assert column(regions, "calls") == {"[no region]": 4, "[other]": 600, "caf%E9": 40}
    processes = gmon2_json(with_ranks, "report", "--by", "process", *ranks)
    assert [(row["name"], row["rank"], row["calls"]) for row in processes["rows"]] == [
        ("./job", 0, 322),
        ("./job", 1, 322),
    ]
    assert "processes past the limit on region paths: 2" in processes["summary"]


@pytest.fixture
def with_waits(ws):
    return with_release(ws, "with-waits")


def test_files_with_a_build_stamp(with_waits):
    assert_calls_in_each_format(with_waits)
    assert column(report(with_waits, "--exe", "prog", "gmon.out"), "calls") == PROGRAM_CALLS
    assert milliseconds(report(with_waits, "recorded.pb")) == {"worker": 64, "library_work": 29}


def test_stored_lines_and_unknown_counts(with_waits):
    rows = report(with_waits, "plain.pb")
    assert [rows[name]["calls"] for name in ("computes", "usleep", "counts_down")] == [5, 5, None]
    assert rows["counts_down"]["calls_unknown"]
    assert milliseconds(report(with_waits, "--inline", "plain.pb")) == {"spin_ms": 49}
    [hottest] = report(with_waits, "--by", "line", "--limit", "1", "plain.pb").values()
    assert hottest["file"].endswith("load.h") and hottest["line"] == 77


def test_the_places_of_lambdas(with_waits):
    table = gmon2(with_waits, "report", "lambdas.pb").stdout
    assert all(f"(lambda at fixture_lambdas.cpp:{line})" in table for line in (11, 12))


def test_waits_and_the_runs_of_a_region(with_waits):
    waits = report(with_waits, "--by", "wait", "plain.pb")
    assert milliseconds(waits) == {"sleep": 100, "running": 49, "waiting for a core": 0}
    assert milliseconds(report(with_waits, "--wall", "plain.pb"), "total")["sleeps"] == 100
    request = report(with_waits, "--by", "region", "plain.pb")["request"]
    assert request["runs"] == 5 and round(request["mean"], 4) == 0.0301


@pytest.mark.parametrize(
    "name, ending",
    [("deep.pb", ";spins;spin_ms 95"), ("guessed.pb", ";main;caller;[guessed];hidden_leaf 148")],
)
def test_marks_in_a_stack(with_waits, name, ending):
    [stack] = gmon2(with_waits, "export", "--format", "folded", name).stdout.splitlines()
    assert stack.startswith("_start;") and stack.endswith(ending)
    assert (";winds;[omitted];winds;" in stack) == (name == "deep.pb")


def test_a_window_of_an_old_runtime(with_waits):
    env = {"LD_PRELOAD": str(with_waits.dir / "runtime.so"), "GMON2_START": "standby"}
    busy = ["/bin/sh", "-c", "echo; while :; do :; done"]
    with subprocess.Popen(busy, env=env, cwd=with_waits.dir, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            gmon2(with_waits, "record", "--pid", process.pid, "--duration", "0.5")
        finally:
            process.kill()
    assert sum(column(report(with_waits), "self").values()) > 0
