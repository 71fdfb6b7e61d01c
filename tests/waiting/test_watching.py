"""gmon2 record --wall, on real programs."""

import errno
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from support.command import column, folded_stacks, gmon2, gmon2_json, refusal, report, report_rows
from support.lab import NOBODY, UNPROFILED
from support.marks import x86_64_only
from support.paths import PREFIX, ROOT
from support.workspace import Workspace

pytestmark = x86_64_only

WAITS = ROOT / "bench/programs/waits.c"
NAP = 0.2
BLOCKED = "--without-wait=running,core"


def near(seconds):
    """The watcher may itself be kept from a core for tens of milliseconds."""
    return pytest.approx(seconds, abs=0.06, rel=0.15)


def play(lab, scene, *flags):
    lab.build("waiting/scenes.c", "-O0", *flags)
    return gmon2(lab, "record", "--wall", "-q", "./prog", scene)


def record_waits(lab, *arguments):
    """What the program's own clock says of each function."""
    printed = gmon2(lab, "record", "--wall", "-q", "./prog", *arguments).stdout
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def reasons(lab, *options):
    return column(report(lab, "--by", "wait", *options), "self")


def stacks(lab, *options):
    return folded_stacks(lab, "--no-inline", *options)


def main_reason(lab, function):
    found = reasons(lab, BLOCKED, "--focus", function)
    return max(found, key=found.get)


@pytest.mark.parametrize("build", [{}, UNPROFILED], ids=["pg", "plain"])
def test_each_kind_of_wait_has_its_time_and_reason(lab, build):
    lab.build(WAITS, **build)
    truth = record_waits(lab, "kinds", 250)
    rows = report(lab, "--wall")
    expected = {
        "on_lock": "lock or condition",
        "on_condition": "lock or condition",
        "on_pipe": "network or pipe",
        "on_socket": "network or pipe",
        "on_sleep": "sleep",
        "on_child": "child",
    }
    assert {name: rows[name]["total"] for name in expected} == {name: near(truth[name]) for name in expected}
    assert {name: main_reason(lab, name) for name in expected} == expected
    assert rows["take_steps"]["total"] == near(sum(truth.values()))
    assert reasons(lab, "--focus", "on_core")["waiting for a core"] > truth["on_core"] / 4
    assert rows.get("[truncated]", {"total": 0})["total"] < 0.05 * sum(truth.values())


def test_a_disk_shows_as_file_io_and_page_faults(lab):
    if lab.run("stat", "-f", "-c%T", ".").stdout.strip() in ("tmpfs", "ramfs"):
        pytest.skip("nothing waits for a file in memory")
    lab.build(WAITS, **UNPROFILED)
    # A fault may last some microseconds, so it takes many looks to meet one.
    record_waits(lab, "disk", 1500)
    assert "file I/O" in reasons(lab, "--focus", "on_file")
    assert "page fault" in reasons(lab, "--focus", "on_page_fault")


def test_waits_of_a_millisecond(lab):
    lab.build(WAITS)
    truth = record_waits(lab, "short", 2000)
    rows = report(lab, "--wall")
    assert rows["take_steps"]["total"] == near(sum(truth.values()))
    # On a busy machine most of the time goes on waiting for a core, which is placed less exactly.
    for name in "on_sleep", "on_socket", "on_condition":
        assert rows[name]["total"] == pytest.approx(truth[name], rel=0.5)


def test_no_wait_is_interrupted_or_made_longer(lab):
    result = play(lab, "undisturbed")
    assert result.stderr == "threads: 2\n"
    rows = report(lab, "--wall")
    found = [line.split() for line in result.stdout.splitlines()]
    errors = {name: int(error) for name, error, _, _ in found}
    assert errors == {"poll": 0, "epoll_wait": 0, "nanosleep": 0, "sem_timedwait": errno.ETIMEDOUT}
    for name, _, seconds, times_blocked in found:
        assert NAP <= float(seconds) < NAP + 0.1 and times_blocked == "1", name
    assert rows["undisturbed"]["total"] == near(4 * NAP)


@pytest.mark.parametrize(
    "cc, flags, build",
    [
        ("gcc", "-O2", {}),
        ("gcc", "-O0", UNPROFILED),
        ("gcc", "-O2 -fomit-frame-pointer", UNPROFILED),
        ("gcc", "-O2 -mfentry -fstack-clash-protection -fcf-protection -fno-omit-frame-pointer", {}),
        ("gcc", "-O2 -static", {}),
        ("clang", "-O2", {}),
    ],
)
def test_stacks_are_whole_and_right_without_rbp(lab, cc, flags, build):
    lab.build("waiting/frames.c", *flags.split(), cc=cc, **build)
    gmon2(lab, "record", "--wall", "-q", "./prog")
    found = stacks(lab, "--only-wait=sleep,child")
    assert [stack for stack in found if re.search(r"\[truncated\]|litter;(?!litter|via_in_vfork)", stack)] == []
    shapes = "plain large dynamic aligned aligned_and_dynamic pushes_arguments by_pointer"
    for name in shapes.split():
        (stack,) = [stack for stack in found if f";{name};" in stack]
        assert re.fullmatch(f"_start;.*;main;via_{name};{name};syscall", stack)
    for pattern in (
        "_start;.*;main;via_in_handler;.*;in_handler;syscall",
        "_start;.*;main;via_recursive;(recursive;)+syscall",
        "_start;.*;main;via_in_vfork;in_vfork;_*vfork",
        "[^;]*;in_fiber;syscall",
    ):
        assert any(re.fullmatch(pattern, stack) for stack in found), pattern


def test_threads_regions_and_children(lab):
    play(lab, "regions")
    regions = column(report(lab, "--by", "region", "--only-wait=sleep"), "total")
    assert regions == {
        "request": near(3 * NAP),
        "request/a\\/b": near(NAP),
        "request/caf%E9": near(NAP),
        "request/child": near(NAP),
        "[no region]": near(3 * NAP),
    }
    assert reasons(lab, BLOCKED, "--thread", "a/b")["sleep"] == near(2 * NAP)
    assert reasons(lab, BLOCKED, "--region", "child")["sleep"] == near(NAP)
    # A thread's waits and its calls are in one row.
    threads = report_rows(lab, "--wall", "--by", "thread")
    assert len(threads) == 4 and all(row["calls"] and row["self"] > NAP for row in threads)
    processes = report_rows(lab, "--wall", "--by", "process")
    assert len(processes) == 2


@pytest.mark.parametrize("count", [2, 40])
def test_each_process_has_its_waits(lab, count):
    script = f"for i in $(seq {count}); do sleep 0.5 & done; wait; exec sleep 0.3"
    gmon2(lab, "record", "--wall", "-q", "sh", "-c", script)
    rows = report_rows(lab, "--wall", "--by", "process")
    sleepers = [row["self"] for row in rows if row["name"] == "sleep 0.5"]
    assert len(sleepers) == count and min(sleepers) > 0.3
    assert [row["self"] for row in rows if row["name"] == "sleep 0.3"] == [near(0.3)]


def test_many_idle_threads_with_few_descriptors(lab):
    lab.build(WAITS)
    command = [PREFIX / "bin/gmon2", "record", "--wall", "-q", "./prog", "idle", 1000, 300]
    lab.run("prlimit", "--nofile=600", *command)
    assert len(report(lab, "--wall", "--by", "thread")) == 301
    assert report(lab, "--wall")["idle"]["total"] > 300 * 0.8


def test_what_a_descriptor_is_decides_the_reason(lab):
    play(lab, "descriptors")
    expected = {
        "on_event": "lock or condition",
        "on_named_pipe": "network or pipe",
        "on_nothing": "sleep",
    }
    assert {name: main_reason(lab, name) for name in expected} == expected
    assert main_reason(lab, "flock") == "lock or condition"


def test_the_longest_waits_tell_namesakes_apart(lab):
    lab.build("waiting/namesakes.cpp", "-O2")
    texts = [gmon2(lab, "record", "--wall", "./prog").stderr, gmon2(lab, "report", "--by=wait").stdout]
    for text in texts:
        assert "< nap<> [50] < lambda in main (namesakes.cpp:17) < run" in text
        assert "< nap<> [80] < lambda in main (namesakes.cpp:18) < run" in text


def test_an_idle_pool_does_not_bury_the_answer(lab):
    lab.build("waiting/scenes.c", "-O0")
    texts = [gmon2(lab, "record", "--wall", "./prog", "idle_pool").stderr]
    texts += [gmon2(lab, "report", option).stdout for option in ("--by=wait", "--wall", "--only-wait=lock,sleep")]
    for text in texts:
        working, idle = text.partition("Longest waits, summed")[2].split("threads that hardly ran")
        assert "< nap < idle_pool" in working and "< await_work" in idle
    assert report(lab, "--without-wait=lock,core,running")["await_work"]["total"] == 0
    for option in "--tree", "--callers=nap", "--match=nap":
        assert "Longest waits" not in gmon2(lab, "report", "--wall", option).stdout


def test_diff_blames_the_function_that_waits_longer(lab):
    lab.build(WAITS)
    for name, milliseconds in ("old.pb", 100), ("new.pb", 600):
        gmon2(lab, "record", "--wall", "-q", "-o", name, "./prog", "idle", milliseconds, 0)
    first = gmon2_json(lab, "diff", "--wall", "old.pb", "new.pb")["rows"][0]
    assert (first["name"], first["explains"]) == ("on_sleep", near(0.5))
    gmon2(lab, "record", "-q", "-o", "cpu.pb", "./prog", "idle", 1, 0)
    assert "cpu.pb has no waiting time" in refusal(lab, "diff", "--wall", "cpu.pb", "new.pb")


def test_a_stopped_process(lab):
    play(lab, "stopped")
    assert reasons(lab)["stopped"] == near(NAP)


def test_nothing_is_recorded_while_recording_is_off(lab):
    play(lab, "switched")
    assert reasons(lab)["sleep"] == near(NAP)


def test_a_process_whose_first_thread_has_left(lab):
    play(lab, "first_thread_leaves")
    assert report(lab, BLOCKED)["nap_in_thread"]["total"] == near(NAP)
    assert sum(reasons(lab, BLOCKED).values()) == near(NAP)


def test_libraries_that_take_each_others_place(lab):
    for name in "one", "two":
        lab.build("waiting/plugin.c", "-shared", "-fPIC", f"-DNAP=nap_{name}", out=f"{name}.so", **UNPROFILED)
    play(lab, "plugins")
    rows = report(lab, "--wall")
    assert (rows["nap_one"]["total"], rows["nap_two"]["total"]) == (near(NAP), near(NAP))


def test_a_program_that_has_been_deleted(lab):
    lab.build("waiting/frames.c")
    gmon2(lab, "record", "--wall", "-q", "sh", "-c", "cp prog copy; exec 3<copy; rm copy; /dev/fd/3")
    found = stacks(lab, "--only-wait=sleep", "--exe", "prog")
    assert any(re.fullmatch("_start;.*;main;via_plain;plain;syscall", stack) for stack in found)


@pytest.fixture
def open_workspace():
    """With a copy of the installation, since other users may not reach the build directory."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        for part in "bin/gmon2", "lib/libgmon2.so.0":
            Path(name, part).parent.mkdir()
            shutil.copy(PREFIX / part, Path(name, part))
        yield Workspace(Path(name))


def test_an_ordinary_user_needs_no_perf_and_is_told_of_a_refusal(open_workspace):
    lab = open_workspace
    lab.build("waiting/scenes.c", "-O0")
    env = {"TMPDIR": str(lab.dir), "GMON2_SAMPLER": "timer", "LD_LIBRARY_PATH": "lib"}
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}

    def record(scene):
        return lab.run("bin/gmon2", "record", "--wall", "-q", "./prog", scene, env=env, **user).stderr

    assert record("regions") == ""
    assert report(lab, "--only-wait=sleep")["serve"]["total"] == near(6 * NAP)

    assert re.search(r"cannot see where prog \(\d+\) waits: it is not dumpable.*CAP_SYS_PTRACE", record("undumpable"))
    assert report(lab)["undumpable"]["total"] > 0.05
    assert report(lab, "--only-wait=other")["[not seen]"]["total"] > NAP / 2
    assert "did not show where 1 thread waited" in gmon2(lab, "report", "--wall").stdout


@pytest.mark.parametrize("error", ["EPERM", "ENOSYS"])
def test_a_filter_that_forbids_the_reads_is_named(lab, error):
    lab.build("waiting/forbid_reads.c", f"-DERROR={error}", out="confined", **UNPROFILED)
    lab.build("waiting/scenes.c", "-O0")
    said = lab.run("./confined", PREFIX / "bin/gmon2", "record", "--wall", "-q", "./prog", "idle_pool").stderr
    assert len(re.findall(r"cannot see where prog .*seccomp.*process_vm_readv; allow", said)) == 1
    assert report(lab)["idle_pool"]["total"] > 0.05
    assert report(lab, "--wall")["[not seen]"]["total"] > 8 * 4 * NAP


def test_events_do_not_add_to_time(lab):
    message = refusal(lab, "record", "--wall", "true", env={"GMON2_EVENT": "page-faults"}, status=2)
    assert "GMON2_EVENT" in message


def test_a_run_that_mostly_waits_is_told_of_wall(lab):
    hint = "The run mostly waited; 'gmon2 record --wall'"
    said = gmon2(lab, "record", "sleep", "0.5").stderr
    assert hint in said and hint in gmon2(lab, "report").stdout
    assert 0.5 <= float(re.search(r"CPU time sampled in ([\d.]+) s elapsed", said)[1]) < 5
    assert "'gmon2 record --wall'" in refusal(lab, "report", "--wall")

    said = gmon2(lab, "record", "--wall", "sleep", "0.5").stderr
    assert "'gmon2 report --wall'" in said and re.search(r"%: sleep.*\n +\w*nanosleep", said)
    assert "mostly waited" not in gmon2(lab, "report", "--wall").stdout


def test_other_tools_read_elapsed_time(lab):
    play(lab, "switched")
    seconds = report(lab, "--wall")["nap"]["total"]
    gmon2(lab, "export", "--format", "gmon", "--wall", "-o", "gmon.out")
    stock = lab.gprof()
    assert stock.seconds["nap"] == pytest.approx(seconds, abs=0.011) and stock.calls["nap"] == 1

    def top(*options):
        home = {"HOME": str(lab.dir), "GOTOOLCHAIN": "local"}
        return lab.run("go", "tool", "pprof", "-top", "-unit=ms", *options, "gmon2.pb", env=home).stdout

    shown = top("-sample_index=wall")
    assert float(re.search(r"(?m)([\d.]+)ms +[\d.]+% +nap$", shown)[1]) == pytest.approx(seconds * 1000, abs=0.1)
    assert " nap\n" in top("-sample_index=wall", "-tagfocus=wait=sleep")
    assert "Type: cpu" in top()


def test_a_wait_for_a_core_keeps_the_mark_of_a_guessed_caller(lab):
    library = lab.build("unwind/routines.S", "-shared", "-Wl,-Bsymbolic", out="routines.so", libs=[])
    lab.build("unwind/calls_routines.c", "-Wl,--no-as-needed", library)
    on_one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    gmon2(lab, "record", "--wall", "-q", *on_one_core, "sh", "-c", "./prog hidden_leaf & ./prog hidden_leaf")
    queued = stacks(lab, "--only-wait=core")
    longest = max((stack for stack in queued if stack.endswith("hidden_leaf")), key=queued.get)
    assert longest.endswith(";main;caller;[guessed];hidden_leaf")
