"""exec writes the profile and leaves no trace in the next program."""

import os

import pytest
from endings.harness import (
    UNPROFILED,
    about,
    both_links,
    both_samplers,
    build,
    calls,
    play,
    written,
)

PROGRAM = "endings/exec.c"
SEARCHING = ["execlp", "execvp", "execvpe"]
FUNCTIONS = ["execl", "execle", "execv", "execve", "execveat", "fexecve", *SEARCHING]


def play_both(ws, link, *scenario, **options):
    """Gives the output, which must be that of the unprofiled program."""
    build(ws, PROGRAM, *link)
    build(ws, PROGRAM, out="plain", **UNPROFILED)
    build(ws, "endings/successor.c", out="successor", **UNPROFILED)
    result = play(ws, *scenario, **options)
    assert result.stdout == play(ws, *scenario, exe="plain", **options).stdout
    assert result.stderr == ""
    return result.stdout


@both_links
@pytest.mark.parametrize("function", FUNCTIONS)
def test_exec_writes_the_profile(ws, function, link):
    env = {"MARK": "inherited", "PATH": f"{os.environ['PATH']}:/missing:{ws.dir}"}
    output = play_both(ws, link, "succeeds", function, "successor", env=env)
    assert output.startswith("[next][one][two words] mark=")
    assert calls(ws, "leaf") == [1000]


@both_samplers
def test_exec_from_a_thread_at_the_highest_rate(ws, sampler):
    """A signal that kills by default shows any tick that reaches the next program."""
    env = {"GMON2_SAMPLER": sampler, "GMON2_RATE": "20000", "GMON2_SIGNAL": "USR1"}
    assert "[next]" in play_both(ws, (), "succeeds_in_thread", "execv", "successor", env=env)
    assert calls(ws, "leaf") == [1000]


@both_links
@pytest.mark.parametrize("function", SEARCHING)
def test_path_search_skips_what_cannot_run_and_hands_scripts_to_the_shell(ws, function, link):
    for folder, mode in [("denied", 0o644), ("allowed", 0o755)]:
        (ws.dir / folder).mkdir()
        (ws.dir / folder / "no-shebang").write_text(f'echo {folder} "$2"\n')
        (ws.dir / folder / "no-shebang").chmod(mode)
    env = {"PATH": f"denied:allowed:{os.environ['PATH']}"}
    assert play_both(ws, link, "succeeds", function, "no-shebang", env=env) == "allowed two words\n"
    assert calls(ws, "leaf") == [1000]


@both_links
@pytest.mark.parametrize("function", FUNCTIONS)
def test_failed_exec_keeps_errno_and_counts_nothing_twice(ws, function, link):
    (ws.dir / "text").write_text("not a program\n")
    assert play_both(ws, link, "fails", function, "./text") == "-1 EACCES\n" * 2
    assert calls(ws, "leaf", "after_failure") == [1000, 70]


def test_failed_exec_in_a_fork_tree_counts_nothing_twice(ws):
    build(ws, PROGRAM)
    play(ws, "fails_in_parent_and_child", "execvp", "./missing")
    assert calls(ws, "leaf", "after_failure") == [2000, 140]


@both_samplers
def test_sampling_goes_on_after_a_failed_exec(ws, sampler):
    build(ws, PROGRAM)
    play(ws, "fails_and_spins", "execv", "missing", env={"GMON2_SAMPLER": sampler})
    assert ws.gprof().seconds["fails_and_spins"] == about(0.2)


def test_exec_starts_a_new_run(ws):
    build(ws, PROGRAM)
    play(ws, "becomes_itself")
    assert calls(ws, "leaf") == [7]


def test_start_time_in_the_name_keeps_both_images(ws):
    build(ws, PROGRAM)
    play(ws, "becomes_itself", env={"GMON2_OUT": "%t"})
    in_order = sorted(written(ws), key=int)
    assert [calls(ws, "leaf", files=[name]) for name in in_order] == [[1000], [7]]
