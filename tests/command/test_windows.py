"""record --pid records a window of a pre-forking server, and leaves the server as it was."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.command import gmon2, refusal, report
from support.lab import NOBODY, UNPROFILED
from support.marks import both_links, x86_64_only
from support.paths import COMMAND, SHARED_LIBRARY
from support.pprof_reader import PprofFile
from support.server import serving
from support.tolerance import about

SERVER = "command/server.c"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="the tests do not run as root")
any_start = pytest.mark.parametrize("start", ["on", "off", "standby"])


@pytest.fixture
def built(lab):
    lab.build(SERVER)
    return lab


def own_requests(lab):
    return lab.gprof().calls.get("handle_request", 0)


def boxes_of(pid):
    return Path(f"/proc/{pid}/maps").read_text().count(".gmon2-window-")


def until(is_done, meanwhile=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        meanwhile()


@any_start
def test_twice_in_a_row(built, start):
    with serving(built, workers=2, start=start, profile="own.pb") as server:
        server.tell(1, "request", 7)
        with server.window() as first:
            assert "3 processes" in first.greeting
            for who, count in enumerate([1, 100_000, 300]):
                server.tell(who, "request", count)
        server.tell(2, "request", 7)
        with server.window() as second:
            server.tell(1, "request", 50_000)
    assert first.requests(by="pid") == dict(zip(server.pids, [1, 100_000, 300]))
    assert second.requests(by="pid") == {server.pids[1]: 50_000}
    expected = 150_315 if start == "on" else 0
    assert own_requests(built) == expected
    assert sum(PprofFile(path).calls("handle_request") for path in built.dir.glob("own.pb*")) == expected


@any_start
def test_a_window_has_its_own_time_and_stacks(sampled, start):
    sampled.build(SERVER)
    with serving(sampled, start=start, profile="own.pb") as server:
        server.tell(0, "outside", 100)
        with server.window() as window:
            server.tell(0, "compute", 200)
        server.tell(0, "outside", 100)
    profile = window.profile
    assert (profile.seconds("compute"), profile.seconds("main")) == (about(0.2), about(0.2))
    assert profile.seconds("compute_outside") == 0
    assert float(profile.summary["cpu total"].split()[0]) == pytest.approx(0.2, abs=0.05)
    own = PprofFile(sampled.dir / "own.pb")
    assert own.seconds() == (about(0.4, pieces=3) if start == "on" else 0)
    assert start == "on" or own.summary["cpu own code"] == "0.000 s"


@any_start
def test_a_window_has_its_own_waits(built, start):
    with serving(built, workers=1, start=start) as server:
        server.tell(1, "nap", 200)
        with server.window("--wall") as window:
            server.fork()
            server.tell(1, "begin")
            server.tell(1, "nap", 300)
            server.tell(1, "end")
            server.tell(2, "nap", 400)
            server.tell(2, "request", 5)
        server.tell(1, "nap", 200)
    assert window.requests() == 5
    for options, seconds in ([], 0.7), (["--region", "request"], 0.3):
        rows = report(built, "--wall", *options, "window.pb")
        assert rows["nap"]["total"] == pytest.approx(seconds, abs=0.12)


@x86_64_only
def test_thousands_of_idle_threads_have_all_their_time_and_bury_nothing(built):
    with serving(built, start="standby") as server:
        server.tell(0, "pool", 2000)
        with server.window("--wall") as window:
            server.tell(0, "compute", 100)
            server.tell(0, "nap", 3000)
    text = gmon2(built, "report", "--by", "wait", "window.pb").stdout
    assert "< nap <" in text.partition("threads that hardly ran")[0]
    elapsed = json.loads(gmon2(built, "report", "--json", "window.pb").stdout)["elapsed"]
    idle = report(built, "--wall", "window.pb")["idle_for_ever"]["total"]
    assert idle / 2000 == pytest.approx(elapsed, rel=0.1)
    assert window.warnings == []


@any_start
def test_two_at_once(built, start):
    with serving(built, workers=1, start=start) as server, contextlib.ExitStack() as windows:
        first = windows.enter_context(server.window(output="first.pb"))
        server.tell(1, "request", 1)
        second = windows.enter_context(server.window(output="second.pb"))
        server.tell(1, "request", 10)
        server.tell(1, "compute", 100)
        first.close()
        server.tell(1, "request", 100)
    assert (first.requests(), second.requests()) == (11, 110)
    assert first.profile.seconds("compute") == second.profile.seconds("compute") == about(0.1)
    assert own_requests(built) == (111 if start == "on" else 0)


def test_a_fifth_at_once_is_refused(built):
    with serving(built) as server, contextlib.ExitStack() as windows:
        four = [windows.enter_context(server.window(output=f"{number}.pb")) for number in range(4)]
        assert "four windows already" in refusal(built, "record", "--pid", server.pids[0], status=125)
        server.tell(0, "request", 5)
    assert [window.requests() for window in four] == [5] * 4


@any_start
def test_a_worker_that_is_forked_in_the_middle(built, start):
    with serving(built, start=start) as server:
        with server.window() as window:
            server.tell(0, "request", 3)
            server.fork()
            server.tell(1, "request", 40)
        server.tell(1, "request", 500)
    assert window.requests(by="pid") == dict(zip(server.pids, [3, 40]))
    assert own_requests(built) == (543 if start == "on" else 0)


@pytest.mark.parametrize("ending", ["exit", signal.SIGTERM, signal.SIGSEGV])
def test_a_server_that_ends_in_the_middle_ends_the_window(built, ending):
    with serving(built, workers=1, start="standby") as server, server.window("--duration", "999") as window:
        server.tell(0, "request", 3)
        server.tell(1, "request", 40)
        server.finish() if ending == "exit" else server.running.end_by(ending)
        window.wait()
    assert window.requests() == 43


def test_a_killed_worker_is_said_to_be_missing(built):
    with serving(built, workers=2) as server, server.window() as window:
        server.tell(2, "request", 40)
        os.kill(server.pids[1], signal.SIGKILL)
    (warning,) = window.warnings
    assert f"process {server.pids[1]} has not handed in" in warning
    assert window.profile.calls("handle_request") == 40


def test_a_stopped_worker_is_left_out_and_unharmed(built):
    with serving(built, workers=1) as server:
        os.kill(server.pids[1], signal.SIGSTOP)
        with server.window() as window:
            server.tell(0, "request", 3)
        os.kill(server.pids[1], signal.SIGCONT)
        assert server.tell(1, "interruptions") == 0
    assert f"process {server.pids[1]} is left out" in window.warnings[0]


@pytest.mark.parametrize("carrier", ["URG", "RTMIN+5"])
def test_a_worker_that_runs_another_program_is_followed(built, carrier):
    with serving(built, workers=1, start="standby", signal=carrier) as server:
        with server.window() as window:
            until(lambda: boxes_of(server.pids[1]))
            server.tell(1, "request", 1)
            server.tell(1, "exec", 0)
            server.tell(1, "request", 20)
            server.tell(1, "exec", 1)
            until(lambda: boxes_of(server.pids[1]))
            server.tell(1, "request", 300)
    assert window.requests() == 321


def test_the_duration_ends_a_window_of_a_busy_server(built):
    with serving(built, start="standby") as server:
        server.tell(0, "busy")
        with server.window("--duration", "0.5", "--delay", "0.1") as window:
            window.wait()
        assert 0.02 < window.profile.seconds("compute") < 2
        # The thread that was running took the signal.
        assert server.tell(0, "interruptions") == 0
        assert boxes_of(server.pids[0]) == 0


@x86_64_only
def test_standby_comes_back(built):
    with serving(built, start="standby") as server:
        timers = Path(f"/proc/{server.pids[0]}/timers")
        on_standby = server.tell(0, "code")
        with server.window():
            assert server.tell(0, "code") != on_standby
        assert server.tell(0, "code") == on_standby
        assert not timers.exists() or timers.read_text() == ""
        server.tell(0, "switch", 1)
        server.tell(0, "request", 5)
    assert own_requests(built) == 5


@x86_64_only
@pytest.mark.parametrize("threads_from", [0, 1, None])
def test_stubs_go_with_a_window_and_come_back_with_the_next(built, threads_from):
    with serving(built, start="standby", patch="on") as server:
        on_standby = server.tell(0, "code")
        for turn in range(3):
            if turn == threads_from:
                server.tell(0, "busy")
            with server.window() as window:
                server.tell(0, "request", 5000)
                server.tell(0, "indirect", 70_000)
            assert window.requests() == 75_000 and int(window.profile.summary["sites patched"]) >= 2
            assert server.tell(0, "code") == on_standby
            server.tell(0, "indirect", 300)
        server.tell(0, "switch", 1)
        server.tell(0, "indirect", 20_000)
    assert own_requests(built) == 20_000


def test_the_file_that_a_killed_command_left_is_removed(built):
    old, recent = (Path(f"/tmp/.gmon2-window-{2 * os.getpid() + i:08x}") for i in range(2))
    with contextlib.ExitStack() as cleaning:
        for path in old, recent:
            path.touch()
            cleaning.callback(path.unlink, missing_ok=True)
        os.utime(old, (0, 0))
        with serving(built) as server, server.window():
            assert (old.exists(), recent.exists()) == (False, True)


@any_start
def test_a_killed_command_leaves_the_server_as_it_was(built, start):
    with serving(built, start=start) as server:
        code = server.tell(0, "code")
        with server.window() as window:
            server.tell(0, "request", 5)
            window.process.kill()
            window.process.wait()
        until(lambda: not boxes_of(server.pids[0]), lambda: (server.tell(0, "compute", 10), time.sleep(0.2)))
        assert server.tell(0, "code") == code
        with server.window() as later:
            server.tell(0, "request", 70)
    assert later.requests() == 70
    assert own_requests(built) == (75 if start == "on" else 0)


@pytest.mark.parametrize("start", ["off", "standby"])
def test_the_program_may_switch_on_within_a_window(built, start):
    with serving(built, start=start) as server:
        with server.window() as window:
            server.tell(0, "switch", 0)
            server.tell(0, "request", 1)
            server.tell(0, "switch", 1)
            server.tell(0, "request", 20)
        server.tell(0, "request", 300)
    assert (window.requests(), own_requests(built)) == (21, 320)


def test_what_the_program_recorded_before_it_switched_off_stays(built):
    with serving(built) as server:
        server.tell(0, "request", 1)
        server.tell(0, "switch", 0)
        with server.window() as window:
            server.tell(0, "request", 20)
    assert (window.requests(), own_requests(built)) == (20, 1)


def test_a_reset_is_no_concern_of_the_window(built):
    with serving(built) as server, server.window() as window:
        server.tell(0, "request", 1)
        server.tell(0, "compute", 100)
        server.tell(0, "reset")
        server.tell(0, "request", 20)
    assert (window.requests(), own_requests(built)) == (21, 20)
    assert window.profile.seconds("compute") == about(0.1)


@pytest.mark.parametrize("settings", [{}, {"profile": "own.pb"}, {"start": "off", "profile": "own.pb"}])
def test_threads_and_libraries_that_come_and_go(built, settings):
    built.build_plugin("first.so", "first_leaf")
    built.build_plugin("second.so", "other_leaf")
    with serving(built, **settings) as server:
        server.tell(0, "thread", 1)
        server.tell(0, "first", 1)
        with server.window() as window:
            for _ in range(5):
                server.tell(0, "thread", 20)
                server.tell(0, "first", 300)
                server.tell(0, "second", 4000)
    assert window.requests(by="thread_name") == {"helper": 100}
    assert len(window.requests(by="thread_id")) == 5
    assert [window.profile.calls(leaf) for leaf in ("first_leaf", "other_leaf")] == [1500, 20000]
    assert own_requests(built) == (0 if "start" in settings else 101)


def test_regions_are_labelled_and_timed_for_the_window_alone(built):
    with serving(built) as server:
        server.tell(0, "begin")
        with server.window() as window:
            for step in "end", "begin", "request", "end", "request", "begin":
                server.tell(0, step, 1)
        for step in "begin", "end", "end":
            server.tell(0, step)
        with server.window(output="later.pb") as later:
            server.tell(0, "request", 1)
    assert window.requests(by="region_path") == {"request": 1, None: 1}
    assert report(built, "--by", "region", "window.pb")["request"]["runs"] == 1
    assert later.requests(by="region_path") == {None: 1}
    assert own_requests(built) == 3


def test_a_preloaded_runtime_sleeps_on_and_writes_nothing(lab):
    lab.build(SERVER, **UNPROFILED)
    with serving(lab, workers=1, LD_PRELOAD=SHARED_LIBRARY) as server:
        for _ in range(2):
            with server.window() as window:
                server.tell(1, "compute", 100)
            assert window.profile.seconds("compute") == about(0.1)
    assert lab.written() == {"window.pb"}


@both_links
def test_a_program_that_was_replaced_on_disk_keeps_its_names(lab, link):
    lab.build(SERVER, *link)
    with serving(lab) as server:
        (lab.dir / "prog").unlink()
        with server.window():
            server.tell(0, "request", 5)
    assert report(lab, "window.pb")["handle_request"]["calls"] == 5


def test_the_time_of_short_lived_programs_is_said_to_be_missing(built):
    with serving(built, start="standby") as server, server.window() as window:
        time.sleep(0.2)
        server.tell(0, "spawn", 600)
        time.sleep(1)
    assert any("CPU time is not in the profile" in warning for warning in window.warnings)
    assert float(window.profile.summary["cpu not recorded"].split()[0]) == pytest.approx(0.6, abs=0.2)


def test_many_workers(built):
    with serving(built, workers=150, start="standby") as server, server.window() as window:
        until(lambda: all(map(boxes_of, server.pids)))
        for who in range(151):
            server.tell(who, "request", 2)
    assert window.requests() == 302


@as_root
def test_workers_that_confine_themselves(public_lab):
    public_lab.build(SERVER)
    (public_lab.dir / "jail").mkdir()
    with serving(public_lab, workers=1, start="off") as server:
        server.tell(1, "confine")
        with server.window() as window:
            server.fork()
            server.tell(2, "confine")
            server.tell(1, "request", 1)
            server.tell(2, "request", 20)
        server.running.process.kill()
        server.running.process.wait()
    assert window.requests() == 21
    assert list((public_lab.dir / "jail").iterdir()) == []


@as_root
def test_a_server_in_namespaces_of_its_own(built):
    wrapper = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--net", "--ipc"]
    if built.run(*wrapper, "true", status=None).returncode:
        pytest.skip("namespaces are refused here")
    with serving(built, workers=1, wrapper=wrapper, start="standby") as server:
        server.pids[0] = server.running.process.pid
        with server.window() as window:
            server.fork()
            for who in range(3):
                server.tell(who, "request", 10**who)
    assert window.profile.calls("handle_request", by="pid") == {1: 1, 2: 10, 3: 100}


@as_root
def test_only_its_own_user_or_root_may_record(user_lab):
    user_lab.build(SERVER)
    command = shutil.copy(COMMAND, user_lab.dir)
    user_lab.dir.chmod(0o777)
    with serving(user_lab) as server:
        stranger = {"user": NOBODY - 1, "group": NOBODY, "extra_groups": []}
        result = user_lab.run(command, "record", "--pid", server.pids[0], status=1, **stranger)
        assert "only that user or root" in result.stderr
        assert server.tell(0, "interruptions") == 0
        for identity in {**stranger, "user": NOBODY}, {}:
            with server.window(command=command, **identity) as window:
                server.tell(0, "request", 5)
            assert window.requests() == 5


def test_a_process_with_no_runtime_is_not_signalled(lab):
    lab.build(SERVER, **UNPROFILED)
    with serving(lab, workers=1) as server:
        message = refusal(lab, "record", "--pid", server.pids[0])
        assert f"LD_PRELOAD={SHARED_LIBRARY}.0 GMON2_START=standby" in message and "\\" not in message
    assert lab.written() == set()


def test_a_runtime_that_shows_no_beacon_is_not_signalled(built):
    """An older release looks the same from outside."""
    with serving(built, sampler="off") as server:
        assert "older release" in refusal(built, "record", "--pid", server.pids[0])
        assert server.tell(0, "interruptions") == 0


@x86_64_only
def test_a_seccomp_filter_ends_a_window_and_refuses_the_next(built):
    with serving(built, start="standby") as server:
        with server.window() as window:
            server.tell(0, "request", 5)
            server.tell(0, "filter")
            server.tell(0, "request", 70)
        assert "seccomp filter" in refusal(built, "record", "--pid", server.pids[0])
    assert "seccomp filter" in window.warnings[0]
    assert window.profile.calls("handle_request") == 5


def test_a_thread_that_awaits_every_signal_gets_none_of_ours(built):
    with serving(built, workers=1) as server:
        server.tell(1, "sigwait")
        until(lambda: "sigtimedwait" in Path(f"/proc/{server.pids[1]}/wchan").read_text())
        with server.window() as window:
            pass
        os.kill(server.pids[1], signal.SIGUSR1)
        assert int(server.running.read_line()) == signal.SIGUSR1
    assert f"process {server.pids[1]} is left out" in window.warnings[0]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--pid", "12 13"], "one process"),
        (["--pid", "0"], "one process"),
        (["--pid", "5", "true"], "not both"),
        (["--pid", "5", "--calls"], "does not go with --pid; start the program under"),
        (["--duration", "0", "true"], "--duration takes seconds"),
        (["--duration", "5x", "true"], "--duration takes seconds"),
        (["--duration", "nan", "true"], "--duration takes seconds"),
        (["--delay", "-1", "true"], "--delay takes seconds"),
    ],
)
def test_bad_arguments(lab, arguments, message):
    assert message in refusal(lab, "record", *arguments, status=2)


@pytest.mark.parametrize("typed, seconds", [("1500ms", 1.5), ("2m", 120), ("3 MIN", 180), ("1h", 3600)])
def test_a_duration_may_have_a_unit(built, typed, seconds):
    with serving(built) as server, server.window("--duration", typed) as window:
        assert window.greeting.endswith(f"for {seconds} s\n")
        if seconds < 2:
            window.wait()


def test_a_process_that_has_ended(lab):
    with subprocess.Popen(["true"]) as zombie:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        assert "no running process" in gmon2(lab, "record", "--pid", zombie.pid, status=1).stderr
