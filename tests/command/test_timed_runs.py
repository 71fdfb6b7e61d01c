"""--delay, --duration and Ctrl-C, for a program that record starts."""

import contextlib
import os
import signal
import subprocess
import time

import pytest
from support.command import gmon2, report
from support.paths import COMMAND
from support.pprof_reader import PprofFile
from support.running import PATIENCE, Running
from support.server import Server
from support.tolerance import about
from support.workspace import clean_environment


@contextlib.contextmanager
def started(lab, *options, **variables):
    lab.build("command/server.c")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    setting = {"cwd": lab.dir, "env": {**clean_environment(), **variables}, "text": True}
    words = ["env", "--default-signal", COMMAND, "record", *options, "./prog"]
    with subprocess.Popen(words, start_new_session=True, **setting, **pipes) as process:
        try:
            yield Server(lab, Running(process))
        finally:
            process.kill()


def test_the_profile_is_written_after_the_duration_and_the_program_runs_on(lab):
    with started(lab, "--duration", " 1.5s ") as server:
        server.fork()
        server.tell(1, "request", 5)
        while not (lab.dir / "gmon2.pb").exists():
            server.tell(0, "compute", 10)
            server.tell(1, "compute", 10)
            time.sleep(0.1)
        server.tell(1, "request", 70)
        assert server.tell(0, "interruptions") == server.tell(1, "interruptions") == 0
        _, stderr = server.running.process.communicate(timeout=PATIENCE)
    assert server.running.process.returncode == 0 and "warning" not in stderr
    profile = PprofFile(lab.dir / "gmon2.pb")
    assert (profile.calls("main"), profile.calls("handle_request")) == (1, 5)


def test_an_idle_master_does_not_hold_up_the_profile(lab):
    with started(lab, "-q", "--duration", "1.5") as server:
        server.fork()
        server.tell(0, "request", 5)
        server.tell(1, "request", 70)
        server.tell(1, "busy")
        assert "without the idle processes" in server.running.process.stderr.readline()
        assert PprofFile(lab.dir / "gmon2.pb").calls("handle_request") in (70, 75)
        assert server.tell(0, "interruptions") == 0
        server.finish()
    assert PprofFile(lab.dir / "gmon2.pb").calls("handle_request") == 75


def test_waits_are_those_of_the_window_and_none_is_interrupted(lab):
    with started(lab, "-q", "--wall", "--delay", "1", "--duration", "1") as server:
        server.tell(0, "nap", 3000)
        assert server.tell(0, "interruptions") == 0
        server.finish()
    assert report(lab, "--wall")["nap"]["total"] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("start", ["on", "standby"])
def test_what_comes_before_the_delay_is_left_out(lab, start):
    with started(lab, "-q", "--delay", "1.5", GMON2_START=start) as server:
        server.tell(0, "warm", 5)
        server.tell(0, "outside", 20)
        time.sleep(2)
        server.tell(0, "compute", 200)
        server.tell(0, "request", 70)
        server.finish()
    profile = PprofFile(lab.dir / "gmon2.pb")
    assert (profile.calls("warm_up"), profile.calls("handle_request")) == (0, 70)
    assert (profile.seconds("compute_outside"), profile.seconds("compute")) == (0, about(0.2))


def test_ctrl_c_ends_the_window_and_the_program(lab):
    with started(lab, "-q", "--duration", "999") as server:
        server.tell(0, "request", 5)
        os.kill(server.running.process.pid, signal.SIGINT)
        assert server.running.process.wait(timeout=PATIENCE) == -signal.SIGINT
    assert PprofFile(lab.dir / "gmon2.pb").calls("handle_request") == 5


def test_programs_that_it_starts_are_in_the_window_and_the_status_is_kept(lab):
    lab.build("command/server.c")
    script = "echo 0 request 5 | ./prog; echo 0 request 70 | ./prog; exit 3"
    gmon2(lab, "record", "-q", "--duration", "999", "sh", "-c", script, status=3)
    assert PprofFile(lab.dir / "gmon2.pb").calls("handle_request") == 75


def test_a_program_that_ends_before_the_delay(lab):
    assert "before --delay" in gmon2(lab, "record", "--delay", "999", "true", status=125).stderr
    assert lab.written() == set()


def test_the_time_of_programs_without_the_runtime_is_said_to_be_missing(lab):
    with started(lab, "--duration", "999") as server:
        server.tell(0, "spawn", 600)
        _, stderr = server.running.process.communicate(timeout=PATIENCE)
    assert "CPU time is not in the profile" in stderr
    missing = PprofFile(lab.dir / "gmon2.pb").summary["cpu not recorded"]
    assert float(missing.split()[0]) == pytest.approx(0.6, abs=0.2)
