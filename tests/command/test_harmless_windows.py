"""A window leaves alone a program that waits for all signals, forks, or sets a filter later."""

import contextlib

import pytest
from support.command import gmon2, refusal
from support.marks import x86_64_only
from support.running import PATIENCE
from support.server import Server


@pytest.fixture
def built(lab):
    lab.build("command/signal_waiter.c")
    return lab


@contextlib.contextmanager
def waiting(lab, way, **settings):
    """Asserts that the program got no signal, and ended well."""
    with lab.in_background(way, env={"GMON2_START": "standby", **settings}) as running:
        yield Server(lab, running)
        signals, _ = running.process.communicate(timeout=PATIENCE)
        assert (signals, running.process.returncode) == ("", 0)


def test_no_way_of_waiting_gives_the_program_a_knock(built):
    assert built.run("./prog", "behind", env={"GMON2_START": "standby"}, status=None).returncode == 0


def test_a_thread_that_is_in_and_out_of_sigtimedwait(built):
    with waiting(built, "often") as server:
        for _ in range(5):
            gmon2(built, "record", "--pid", server.pids[0], "--duration", "0.05")


def test_a_blocking_signalfd_is_not_made_ready(built):
    with waiting(built, "blocking") as server:
        assert "blocking signalfd" in refusal(built, "record", "--pid", server.pids[0], status=125)


def test_a_signalfd_that_does_not_block_is_no_obstacle(built):
    with waiting(built, "nonblocking") as server, server.window() as window:
        pass
    assert window.warnings == []


@x86_64_only
@pytest.mark.parametrize("sampler", ["auto", "timer"])
@pytest.mark.parametrize("runs_in_window", [False, True])
def test_a_filter_after_a_window_meets_no_timer(built, sampler, runs_in_window):
    with waiting(built, "filter", GMON2_SAMPLER=sampler) as server, server.window():
        if runs_in_window:
            server.running.process.stdin.write("\n")
            server.running.process.stdin.flush()
            server.running.read_line()


@x86_64_only
def test_a_child_that_is_forked_as_a_window_closes_is_on_standby(lab):
    lab.build("command/closing_fork.c", "-O0")
    for _ in range(3):
        with lab.in_background(env={"GMON2_START": "standby"}) as running:
            with Server(lab, running).window():
                running.read_line()
            assert running.process.wait(timeout=PATIENCE) == 0
