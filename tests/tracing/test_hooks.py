"""gmon2_add_hook, gmon2_remove_hook and gmon2_count_call."""

import pytest
from support.command import column, report
from support.paths import ROOT
from support.workspace import Workspace

BUILDS = {
    "mcount": dict(),
    "clang": dict(cc="clang"),
    "static": dict(cc="gcc -static"),
    "instrument-functions": dict(cc="gcc -finstrument-functions", pg=False),
}


@pytest.fixture(scope="module", params=BUILDS)
def program(request, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("hooks"))
    return workspace.build("tracing/hooks.c", "-O2", "-falign-functions=64", "-lm", **BUILDS[request.param])


def run(ws, program, scenario, **env):
    result = ws.run(program, scenario, env=env)
    assert result.stderr == ""
    return result.stdout, ws.gprof(program).calls


@pytest.mark.parametrize("sampler", ["auto", "off"])
def test_running_threads_report_from_their_next_call(ws, program, sampler):
    assert run(ws, program, "running_threads", GMON2_SAMPLER=sampler)[1]["leaf"] == 8000


def test_no_callback_runs_after_its_removal_and_no_call_is_lost(ws, program):
    made, calls = run(ws, program, "churn")
    assert calls["leaf"] == int(made)


def test_a_profiled_callback_harms_no_register_and_does_not_recurse(ws, program):
    calls = run(ws, program, "registers")[1]
    assert calls["weigh"] == calls["helper"] == calls["make_a_mess"] == 100


def test_a_threads_start_and_end_enclose_its_calls(ws, program):
    assert run(ws, program, "thread_events")[0] == "slle\n" * 5


def test_results_and_limits(ws, program):
    assert run(ws, program, "results")[1]["leaf"] == 4


def test_hooks_follow_the_switches_and_outlive_fork(ws, program):
    assert run(ws, program, "switches_and_fork", GMON2_PROFILE="full.pb")[1]["leaf"] == 7


def test_a_callback_that_never_returns_blocks_nothing(ws, program):
    assert run(ws, program, "left_callbacks")[1]["leaf"] == 5


def test_the_main_thread_may_exit_within_a_callback(ws, program):
    assert run(ws, program, "main_thread_exits")[1]["leaf"] == 1


def test_a_jump_out_of_a_callback_on_a_higher_signal_stack_is_noticed(ws, program):
    assert run(ws, program, "left_on_signal_stack")[1]["leaf"] == 4


def test_fork_and_dumps_meet_no_half_added_hook(ws, program):
    assert run(ws, program, "fork_during_changes")[1]["leaf"] == 200


def test_the_example_tracer_prints_the_tree_of_calls(ws):
    flags = ["-finstrument-functions", "-rdynamic", ROOT / "examples" / "tracer.c"]
    lines = ws.run(ws.build("tracing/traced.c", *flags, pg=False)).stderr.splitlines()
    leaf = ["    leaf {", "    }"]
    tree = ["main {", "  branch {", *leaf, *leaf, "  }", "}"]
    assert [line.partition("] ")[2] for line in lines] == tree


def test_the_direct_entry_counts_without_pg(ws):
    ws.run(ws.build("tracing/direct.c", pg=False), env={"GMON2_PROFILE": "full.pb"})
    assert ws.gprof().callers["compiled"] == {"main": 1010}
    for source in (["full.pb"], ["--exe", "prog", "gmon.out"]):
        assert column(report(ws, *source), "calls") == {"compiled": 1010}
