"""A fatal signal writes the profile, and the process ends as it would have."""

import re
import resource
import signal
from pathlib import Path

import pytest
from endings.harness import UNPROFILED, about, both_links, build, calls, play, start, written

PROGRAM = "endings/signals.c"
TERMINATING = """HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ VTALRM
    PROF IO PWR SYS RTMIN RTMAX""".split()


@pytest.mark.parametrize("name", TERMINATING)
def test_idle_server_is_stopped_from_outside(ws, name):
    build(ws, PROGRAM)
    with start(ws, "waits") as server:
        server.await_meeting()
        server.end_by(getattr(signal, f"SIG{name}"))
    assert calls(ws, "leaf") == [1000]


@both_links
def test_signal_lands_in_a_busy_thread(ws, link):
    build(ws, PROGRAM, *link)
    with start(ws, "waits_among_busy_threads") as server:
        server.await_meeting()
        server.end_by(signal.SIGTERM)
    leaf, busy_leaf = calls(ws, "leaf", "busy_leaf")
    assert leaf == 1000 and busy_leaf >= 2


def test_time_is_written_too(ws):
    build(ws, PROGRAM)
    play(ws, "spins_and_is_interrupted", status=-signal.SIGINT)
    assert ws.gprof().seconds["spins_and_is_interrupted"] == about(0.1)


# scenario: runs of the program's own handler
DEATHS = {
    "bad_pointer": 0,
    "bad_pointer_in_four_threads": 0,
    "bus_error": 0,
    "trap": 0,
    "stack_overflow": 0,
    "stack_overflow_in_thread": 0,
    "broken_pipe": 0,
    "aborts": 0,
    "failed_assertion": 0,
    "double_free": 0,
    "aborts_while_blocked": 0,
    "aborts_while_ignored": 0,
    "resets_every_action": 0,
    "aborts_past_handler": 1,
    "asserts_past_handler": 1,
    "handler_raises_again": 1,
    "one_shot_handler": 1,
    "one_shot_sysv_handler": 1,
    "restores_saved_action": 1,
}


@both_links
@pytest.mark.parametrize("death", DEATHS)
def test_death_is_the_same_as_unprofiled(ws, death, link):
    build(ws, PROGRAM, **UNPROFILED)
    expected = play(ws, death, status=None)
    assert expected.returncode < 0
    build(ws, PROGRAM, *link)
    assert play(ws, death, status=expected.returncode).stderr == expected.stderr
    assert calls(ws, "leaf", "in_handler") == [1000, DEATHS[death]]
    assert written(ws) == {"gmon.out"}


def assert_lives_on(ws, *scenario):
    with start(ws, *scenario) as program:
        program.await_meeting()
        assert written(ws) == set()
        program.finish()
    assert calls(ws, "leaf") == [1000]


@both_links
@pytest.mark.parametrize("scenario", ["handles_it", "ignores_it", "waits_for_it"])
def test_programs_own_choice_wins(ws, scenario, link):
    build(ws, PROGRAM, *link)
    assert_lives_on(ws, scenario)


@pytest.mark.parametrize("name", ["SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH"])
def test_harmless_signal_stays_harmless(ws, name):
    build(ws, PROGRAM)
    assert_lives_on(ws, "raises_it", str(getattr(signal, name).value))


def test_signal_ignored_by_nohup_stays_ignored(ws):
    build(ws, PROGRAM)
    play(ws, "raises_it", signal.SIGHUP.value, under=["nohup"])
    assert calls(ws, "leaf") == [1000]


@both_links
def test_program_is_told_the_actions_it_would_see_unprofiled(ws, link):
    build(ws, PROGRAM, *link)
    build(ws, PROGRAM, out="plain", **UNPROFILED)
    shown = play(ws, "prints_actions", under=["nohup"]).stdout
    assert shown == play(ws, "prints_actions", exe="plain", under=["nohup"]).stdout
    assert [line.split()[0] for line in shown.splitlines()] == ["ignored/0/0"] + ["default/0/0"] * 6
    assert calls(ws, "in_handler") == [7]


@both_links
def test_core_dump_shows_the_faulting_frame(ws, link):
    if re.search("[|/]", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("this machine sends core files elsewhere")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of core files is limited")
    build(ws, PROGRAM, *link)
    play(ws, "bad_pointer", under=["prlimit", "--core=unlimited"], status=-signal.SIGSEGV)
    (core,) = written(ws) - {"gmon.out"}
    questions = ["-ex", "backtrace", "-ex", "print $_siginfo._sifields._sigfault.si_addr"]
    answers = ws.run("gdb", "-nx", "-batch", "--readnever", *questions, "prog", core).stdout
    assert re.search(r"^#0 .*faulting_function .*\n#1 .*bad_pointer ", answers, re.M), answers
    assert answers.endswith(" 0x120\n")
    assert calls(ws, "leaf") == [1000]
