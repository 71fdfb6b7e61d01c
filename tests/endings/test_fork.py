"""The processes of one run add up, and each call is counted once."""

import signal

import pytest
from endings.harness import about, both_links, both_samplers, build, calls, play, start, written

PROGRAM = "endings/fork.c"
BOTH = ["in_parent", "in_child"]

CHILD_CALLS = {
    "three_workers": 3000,
    "racing_writers": 24000,
    "generations_outlive_their_parents": 3000,
    "everyone_dumps": 3000,
    "workers_close_every_descriptor": 3000,
    "idle_children": 0,
}


@both_links
@pytest.mark.parametrize("scenario", CHILD_CALLS)
def test_fork_tree_adds_up_in_one_file(ws, scenario, link):
    build(ws, PROGRAM, *link)
    assert play(ws, scenario).stderr == ""
    assert calls(ws, *BOTH, "main") == [100, CHILD_CALLS[scenario], 1]
    assert written(ws) == {"gmon.out"}


def test_fork_that_skips_the_handlers_adds_up_too(ws):
    """A static link cannot interpose _Fork."""
    build(ws, PROGRAM)
    play(ws, "forks_without_handlers")
    assert calls(ws, *BOTH) == [100, 3000]


@pytest.mark.parametrize("scenario", ["three_workers", "generations_outlive_their_parents"])
def test_new_run_replaces_the_file(ws, scenario):
    build(ws, PROGRAM)
    for _ in range(2):
        play(ws, scenario)
        assert calls(ws, *BOTH) == [100, 3000]


def test_run_that_another_interrupts_does_not_take_in_its_counts(ws):
    build(ws, PROGRAM)
    with start(ws, "becomes_daemon") as daemon:
        daemon.await_meeting()
        daemon.process.wait(timeout=60)
        play(ws, "three_workers")
        daemon.finish()
    assert calls(ws, "in_child", "three_workers") == [1000, 0]


@both_samplers
def test_child_is_sampled_and_charged_only_its_own_time(ws, sampler):
    build(ws, PROGRAM)
    play(ws, "both_spin", env={"GMON2_SAMPLER": sampler})
    seconds = ws.gprof().seconds
    assert seconds["both_spin"] == about(0.08)
    assert seconds["spin_in_child"] == about(0.16)
    assert seconds["spin_in_child_thread"] == about(0.08)


@pytest.mark.parametrize("env", [{"GMON_OUT_PREFIX": "each"}, {"GMON2_OUT": "each.%p"}], ids=str)
def test_pid_in_the_name_gives_each_process_its_own_file(ws, env):
    build(ws, PROGRAM)
    names = [f"each.{pid}" for pid in play(ws, "three_workers", env=env).stdout.split()]
    assert written(ws) == set(names)
    assert [calls(ws, *BOTH, files=[name]) for name in names] == [[100, 0]] + [[0, 1000]] * 3


def test_idle_child_leaves_no_file(ws):
    build(ws, PROGRAM)
    play(ws, "idle_children", env={"GMON_OUT_PREFIX": "each"})
    (name,) = written(ws)
    assert calls(ws, *BOTH, files=[name]) == [100, 0]


@pytest.mark.parametrize(
    "scenario, child_calls",
    [("child_changes_directory", 1000), ("two_children_share_a_directory", 2000)],
)
def test_each_directory_has_its_own_file(ws, scenario, child_calls):
    build(ws, PROGRAM)
    play(ws, scenario)
    assert calls(ws, *BOTH) == [100, 0]
    assert calls(ws, *BOTH, files=["worker/gmon.out"]) == [0, child_calls]


@both_links
def test_daemon_and_its_parent_both_write(ws, link):
    build(ws, PROGRAM, *link)
    with start(ws, "becomes_daemon") as daemon:
        daemon.await_meeting()
        daemon.process.wait(timeout=60)
        assert calls(ws, *BOTH) == [100, 0]
        daemon.finish()
    assert calls(ws, *BOTH) == [100, 1000]


@both_links
def test_daemon_still_detaches_from_its_streams(ws, link):
    build(ws, PROGRAM, *link)
    assert play(ws, "becomes_silent_daemon").stdout == "detached\n"
    assert calls(ws, *BOTH) == [100, 1000]


@both_links
@pytest.mark.parametrize("scenario", ["forks_among_busy_threads", "forks_in_handler"])
def test_fork_at_a_bad_moment_neither_hangs_nor_miscounts(ws, scenario, link):
    build(ws, PROGRAM, *link)
    made = int(play(ws, scenario).stdout)
    assert calls(ws, "in_thread", "in_child") == [made, 3000]


@both_links
@pytest.mark.parametrize(
    "how", ["system", "popen", "posix_spawn", "vfork", "vfork_failed_exec", "vfork_resets_actions"]
)
def test_helper_process_does_not_disturb_the_parent(ws, how, link):
    build(ws, PROGRAM, *link)
    assert play(ws, "starts_helper", how, status=-signal.SIGINT).stderr == ""
    report = ws.gprof()
    assert report.calls["in_parent"] == 100
    assert report.seconds["starts_helper"] == about(0.06)
