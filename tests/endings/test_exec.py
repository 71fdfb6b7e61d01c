"""exec writes the profile and leaves no trace in the next program."""

import os

import pytest
from support.lab import UNPROFILED
from support.marks import both_links
from support.tolerance import about

PROGRAM = "endings/exec.c"
SEARCHING = ["execlp", "execvp", "execvpe"]
FUNCTIONS = ["execl", "execle", "execv", "execve", "execveat", "fexecve", *SEARCHING]


def play_both(lab, link, *scenario, **options):
    """Gives the output, which must be that of the unprofiled program."""
    lab.build(PROGRAM, *link)
    lab.build(PROGRAM, out="plain", **UNPROFILED)
    lab.build("endings/successor.c", out="successor", **UNPROFILED)
    result = lab.play(*scenario, **options)
    assert result.stdout == lab.play(*scenario, exe="./plain", **options).stdout
    assert result.stderr == ""
    return result.stdout


@both_links
@pytest.mark.parametrize("function", FUNCTIONS)
def test_exec_writes_the_profile(lab, function, link):
    env = {"MARK": "inherited", "PATH": f"{os.environ['PATH']}:/missing:{lab.dir}"}
    output = play_both(lab, link, "succeeds", function, "successor", env=env)
    assert output.startswith("[next][one][two words] mark=")
    assert lab.calls("leaf") == [1000]


def test_exec_from_a_thread_at_the_highest_rate(sampled):
    """A signal that kills by default shows any tick that reaches the next program."""
    env = {"GMON2_RATE": "20000", "GMON2_SIGNAL": "USR1"}
    assert "[next]" in play_both(sampled, (), "succeeds_in_thread", "execv", "successor", env=env)
    assert sampled.calls("leaf") == [1000]


@both_links
@pytest.mark.parametrize("function", SEARCHING)
def test_path_search_skips_what_cannot_run_and_hands_scripts_to_the_shell(lab, function, link):
    for folder, mode in [("denied", 0o644), ("allowed", 0o755)]:
        (lab.dir / folder).mkdir()
        (lab.dir / folder / "no-shebang").write_text(f'echo {folder} "$2"\n')
        (lab.dir / folder / "no-shebang").chmod(mode)
    env = {"PATH": f"denied:allowed:{os.environ['PATH']}"}
    assert (
        play_both(lab, link, "succeeds", function, "no-shebang", env=env) == "allowed two words\n"
    )
    assert lab.calls("leaf") == [1000]


@both_links
@pytest.mark.parametrize("function", FUNCTIONS)
def test_failed_exec_keeps_errno_and_counts_nothing_twice(lab, function, link):
    (lab.dir / "text").write_text("not a program\n")
    assert play_both(lab, link, "fails", function, "./text") == "-1 EACCES\n" * 2
    assert lab.calls("leaf", "after_failure") == [1000, 70]


def test_failed_exec_in_a_fork_tree_counts_nothing_twice(lab):
    lab.build(PROGRAM)
    lab.play("fails_in_parent_and_child", "execvp", "./missing")
    assert lab.calls("leaf", "after_failure") == [2000, 140]


def test_sampling_goes_on_after_a_failed_exec(sampled):
    sampled.build(PROGRAM)
    sampled.play("fails_and_spins", "execv", "missing")
    assert sampled.gprof().seconds["fails_and_spins"] == about(0.2)


def test_exec_starts_a_new_run(lab):
    lab.build(PROGRAM)
    lab.play("becomes_itself")
    assert lab.calls("leaf") == [7]


def test_start_time_in_the_name_keeps_both_images(lab):
    lab.build(PROGRAM)
    lab.play("becomes_itself", env={"GMON2_OUT": "%t"})
    in_order = sorted(lab.written(), key=int)
    assert [lab.calls("leaf", files=[name]) for name in in_order] == [[1000], [7]]
