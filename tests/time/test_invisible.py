"""The program behaves as it does unprofiled, and is sampled all the same."""

import pytest
from support.lab import UNPROFILED
from support.tolerance import COUNTLESS, about


def check_sampled(lab, *arguments, **options):
    profile = lab.profile(*arguments, **options)
    assert profile.seconds["busy"] == about(0.15)
    return profile


@pytest.mark.parametrize(
    "scenario", ["worker_inherits_a_full_mask", "resets_every_handler", "polls_beside_a_worker"]
)
def test_commonest_uses_of_signals(sampled_as_anyone, scenario):
    sampled_as_anyone.build("time/signals.c")
    check_sampled(sampled_as_anyone, scenario)


@pytest.mark.parametrize(
    "scenario",
    [
        "worker_gets_a_full_mask_by_attribute",
        "main_blocks_everything",
        "handler_blocks_everything",
        "ignores_every_signal",
        "catches_every_signal",
        "polls_for_signals",
        "waits_for_signals",
        "pauses",
        "sleeps_between_work",
        "own_sigurg",
        "own_sigurg_from_a_timer",
        "own_sigurg_while_blocked",
        "own_sigurg_once",
    ],
)
def test_other_uses_of_signals(sampled, scenario):
    sampled.build("time/signals.c")
    check_sampled(sampled, scenario)


@pytest.mark.parametrize(
    "scenario", ["worker_inherits_a_full_mask", "resets_every_handler", "waits_for_signals"]
)
def test_signals_in_a_static_program(lab, scenario):
    lab.build("time/signals.c", "-static")
    check_sampled(lab, scenario)


def test_mask_inherited_from_the_parent_process(sampled):
    sampled.build("time/signals.c")
    check_sampled(sampled, "started_with_everything_blocked", wrapper=["env", "--block-signal"])


@pytest.mark.parametrize("scenario", ["own_sigprof", "own_profil"])
def test_programs_own_profiler_keeps_working(sampled, scenario):
    sampled.build("time/signals.c")
    profile = check_sampled(sampled, scenario)
    assert float(profile.stdout) == about(0.15, pieces=COUNTLESS)


def test_another_carrier_leaves_sigurg_wholly_to_the_program(sampled):
    sampled.build("time/signals.c")
    check_sampled(sampled, "reads_sigurg_from_signalfd", env={"GMON2_SIGNAL": "RTMIN+3"})


def test_no_extra_thread_or_descriptor(sampled):
    sampled.build("time/process.c", "-Wl,-z,now")
    assert check_sampled(sampled, "threads_and_descriptors").stdout == "2 threads, 3 descriptors\n"


@pytest.mark.parametrize(
    "scenario",
    [
        "closes_every_descriptor",
        "errno_and_signal_stack",
        "small_fiber",
        "small_fiber_on_a_thread",
    ],
)
def test_process_state(sampled, scenario):
    sampled.build("time/process.c", "-Wl,-z,now")
    check_sampled(sampled, scenario)


def test_small_fiber_with_the_programs_signal_stack(sampled_as_anyone):
    sampled_as_anyone.build("time/process.c", "-Wl,-z,now")
    check_sampled(sampled_as_anyone, "small_fiber_with_own_signal_stack")


def test_fork_that_outlasts_a_tick_finishes(sampled_as_anyone):
    sampled_as_anyone.build("time/process.c", "-Wl,-z,now")
    assert sampled_as_anyone.profile("slow_forks").calls["fork_and_wait"] == 4


# docs/signals.md lists the missing case as a limit: the signal is not kept ignored over a spawn.
@pytest.mark.parametrize(
    "how, change",
    [(how, change) for how in ("exec", "fork", "spawn") for change in ("nothing", "block")]
    + [("exec", "ignore"), ("fork", "ignore")],
)
def test_new_program_inherits_the_signal_state_that_the_old_one_set(sampled, how, change):
    sampled.build("time/process.c", out="plain", **UNPROFILED)
    sampled.build("time/process.c", "-Wl,-z,now")
    expected = sampled.play("starts_a_program", how, change, exe="./plain").stdout
    assert sampled.play("starts_a_program", how, change).stdout == expected != ""
    assert sampled.gprof().calls["starts_a_program"] == 1


def test_gdb_runs_it_without_a_stop(sampled):
    sampled.build("time/shares.c")
    gdb = ["gdb", "-nx", "-batch", "-iex", "set auto-solib-add off", "-ex", "run", "--args"]
    result = sampled.play("second_thread", wrapper=gdb, env={"GMON2_VERBOSE": "1"})
    assert "exited normally" in result.stdout and "received signal" not in result.stdout
    assert f"libgmon2: sampler: {sampled.sampler}\n" in result.stderr
    assert sampled.gprof().seconds["busy"] > 0


def test_valgrind_runs_it_without_a_complaint(sampled):
    sampled.build("time/shares.c")
    valgrind = ["valgrind", "--quiet", "--error-exitcode=9", "--read-inline-info=no"]
    result = sampled.play("second_thread", wrapper=valgrind, env={"TMPDIR": str(sampled.dir)})
    assert result.stderr == ""
    report = sampled.gprof()
    assert report.calls["leaf"] == 10 and report.seconds["busy"] > 0


def test_memcheck_keeps_track_of_stacks_when_threads_change_within_a_sample(sampled):
    sampled.build("time/large_frames_in_threads.c")
    valgrind = ["valgrind", "--quiet", "--fair-sched=yes", "--read-inline-info=no"]
    env = {"TMPDIR": str(sampled.dir), "GMON2_PROFILE": "full.pb", "GMON2_DUMP_EVERY": "0.1"}
    assert sampled.play(wrapper=valgrind, env=env).stderr == ""
    assert sampled.gprof().calls["roomy"] == 4 * 3 * 200000
