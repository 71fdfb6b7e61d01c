"""A fatal signal writes the profile, and the process ends as it would have."""

import re
import resource
import signal
from pathlib import Path

import pytest
from support.lab import UNPROFILED
from support.marks import both_links
from support.tolerance import about

PROGRAM = "endings/signals.c"
TERMINATING = """HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ VTALRM
    PROF IO PWR SYS RTMIN RTMAX""".split()


@pytest.mark.parametrize("name", TERMINATING)
def test_idle_server_is_stopped_from_outside(lab, name):
    lab.build(PROGRAM)
    with lab.in_background("waits") as server:
        server.await_meeting()
        server.end_by(getattr(signal, f"SIG{name}"))
    assert lab.calls("leaf") == [1000]


@both_links
def test_signal_lands_in_a_busy_thread(lab, link):
    lab.build(PROGRAM, *link)
    with lab.in_background("waits_among_busy_threads") as server:
        server.await_meeting()
        server.end_by(signal.SIGTERM)
    leaf, busy_leaf = lab.calls("leaf", "busy_leaf")
    assert leaf == 1000 and busy_leaf >= 2


def test_time_is_written_too(lab):
    lab.build(PROGRAM)
    lab.play("spins_and_is_interrupted", status=-signal.SIGINT)
    assert lab.gprof().seconds["spins_and_is_interrupted"] == about(0.1)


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
def test_death_is_the_same_as_unprofiled(lab, death, link):
    lab.build(PROGRAM, **UNPROFILED)
    expected = lab.play(death, status=None)
    assert expected.returncode < 0
    lab.build(PROGRAM, *link)
    assert lab.play(death, status=expected.returncode).stderr == expected.stderr
    assert lab.calls("leaf", "in_handler") == [1000, DEATHS[death]]
    assert lab.written() == {"gmon.out"}


def assert_lives_on(lab, *scenario):
    with lab.in_background(*scenario) as program:
        program.await_meeting()
        assert lab.written() == set()
        program.finish()
    assert lab.calls("leaf") == [1000]


@both_links
@pytest.mark.parametrize("scenario", ["handles_it", "ignores_it", "waits_for_it"])
def test_programs_own_choice_wins(lab, scenario, link):
    lab.build(PROGRAM, *link)
    assert_lives_on(lab, scenario)


@pytest.mark.parametrize("name", ["SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH"])
def test_harmless_signal_stays_harmless(lab, name):
    lab.build(PROGRAM)
    assert_lives_on(lab, "raises_it", str(getattr(signal, name).value))


def test_signal_ignored_by_nohup_stays_ignored(lab):
    lab.build(PROGRAM)
    lab.play("raises_it", signal.SIGHUP.value, wrapper=["nohup"])
    assert lab.calls("leaf") == [1000]


@both_links
def test_program_is_told_the_actions_it_would_see_unprofiled(lab, link):
    lab.build(PROGRAM, *link)
    lab.build(PROGRAM, out="plain", **UNPROFILED)
    shown = lab.play("prints_actions", wrapper=["nohup"]).stdout
    assert shown == lab.play("prints_actions", exe="./plain", wrapper=["nohup"]).stdout
    assert [line.split()[0] for line in shown.splitlines()] == ["ignored/0/0"] + ["default/0/0"] * 6
    assert lab.calls("in_handler") == [7]


@both_links
def test_the_older_signal_calls_act_as_libcs(lab, link):
    lab.build(PROGRAM, *link)
    lab.build(PROGRAM, out="plain", **UNPROFILED)
    assert lab.play("prints_older_calls").stdout == lab.play("prints_older_calls", exe="./plain").stdout
    assert lab.calls("in_handler") == [3]


@both_links
def test_core_dump_shows_the_faulting_frame(lab, link):
    if re.search("[|/]", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("this machine sends core files elsewhere")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of core files is limited")
    lab.build(PROGRAM, *link)
    lab.play("bad_pointer", wrapper=["prlimit", "--core=unlimited"], status=-signal.SIGSEGV)
    (core,) = lab.written() - {"gmon.out"}
    questions = ["-ex", "backtrace", "-ex", "print $_siginfo._sifields._sigfault.si_addr"]
    answers = lab.run("gdb", "-nx", "-batch", "--readnever", *questions, "prog", core).stdout
    assert re.search(r"^#0 .*faulting_function .*\n#1 .*bad_pointer ", answers, re.M), answers
    assert answers.endswith(" 0x120\n")
    assert lab.calls("leaf") == [1000]
