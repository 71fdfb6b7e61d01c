"""Where the profile goes: names, ranks, fallbacks, links and privileged programs."""

import os
import re
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from endings.harness import NOBODY, build, calls, play, written

PROGRAM = "endings/places.c"
RANK_VARIABLES = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"]


def assert_only_file(ws, name, folder="."):
    assert written(ws, folder) == {name}
    assert calls(ws, "leaf", files=[f"{folder}/{name}"]) == [1000]


@pytest.mark.parametrize(
    "env, name",
    [
        ({"GMON2_OUT": "My Profile.dat"}, "My Profile.dat"),
        ({"GMON2_OUT": " padded\r\n"}, "padded"),
        ({"GMON2_OUT": ""}, "gmon.out"),
        ({"GMON2_OUT": "%e-%h-%p-%r-100%%p"}, "prog-{host}-{pid}-0-100%p"),
        ({"GMON2_OUT": "chosen", "GMON_OUT_PREFIX": "prefix"}, "chosen"),
        ({"GMON2_OUT": "rank%r", "PMI_RANK": "12"}, "rank12"),
        ({"GMON2_OUT": "chosen", "PMI_RANK": "12"}, "chosen.12"),
        ({"GMON_OUT_PREFIX": "prefix", "PMI_RANK": "12"}, "prefix.{pid}"),
        ({"GMON_OUT_PREFIX": "%e"}, "%e.{pid}"),
        ({"OMPI_COMM_WORLD_RANK": "3", "SLURM_PROCID": "0"}, "gmon.out.3"),
        ({"OMPI_COMM_WORLD_RANK": "0", "SLURM_PROCID": "3"}, "gmon.out"),
        ({"PMI_RANK": "none"}, "gmon.out"),
    ],
    ids=str,
)
def test_name_of_the_file(ws, env, name):
    build(ws, PROGRAM)
    pid = play(ws, "stays", env=env).stdout.strip()
    assert_only_file(ws, name.format(pid=pid, host=socket.gethostname()))


def test_time_placeholder_is_in_nanoseconds(ws):
    build(ws, PROGRAM)
    before = time.time_ns()
    play(ws, "stays", env={"GMON2_OUT": "%t"})
    (name,) = written(ws)
    assert before <= int(name) <= time.time_ns()


def test_absolute_path_holds_after_chdir(ws):
    build(ws, PROGRAM)
    (ws.dir / "work").mkdir()
    play(ws, "enters_directory", "work", env={"GMON2_OUT": f"{ws.dir}/chosen"})
    assert_only_file(ws, "chosen")


@pytest.mark.parametrize("value", ["out.%q", "out%", "x" * 10000], ids=lambda value: value[:8])
def test_bad_name_is_reported_and_nothing_is_lost(ws, value):
    build(ws, PROGRAM)
    (line,) = play(ws, "stays", env={"GMON2_OUT": value}).stderr.splitlines()
    assert line.startswith("libgmon2: ") and "GMON2_OUT" in line
    assert_only_file(ws, "gmon.out")


@pytest.mark.parametrize("variable", RANK_VARIABLES)
def test_ranks_share_a_directory(ws, variable):
    build(ws, PROGRAM)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda rank: play(ws, "stays", env={variable: rank}), "0123"))
    assert written(ws) == {"gmon.out", "gmon.out.1", "gmon.out.2", "gmon.out.3"}
    assert calls(ws, "leaf", files=written(ws)) == [4000]


def test_forked_workers_of_a_rank_add_up_in_its_file(ws):
    build(ws, "endings/fork.c")
    play(ws, "three_workers", env={"PMI_RANK": "2"})
    assert written(ws) == {"gmon.out.2"}
    assert calls(ws, "in_parent", "in_child", files=["gmon.out.2"]) == [100, 3000]


def play_with_spare(ws, *scenario, cause, env=None):
    """Runs with a TMPDIR of its own, and gives the path that stderr names as the fallback."""
    spare = ws.dir / "spare"
    spare.mkdir(exist_ok=True)
    spare.chmod(0o1777)
    errors = play(ws, *scenario, env={"TMPDIR": str(spare), **(env or {})}).stderr
    pattern = rf"libgmon2: cannot write .+: {cause}.*\n(?:.*\n)?libgmon2: wrote (.+) instead\n"
    match = re.fullmatch(pattern, errors)
    assert match, errors
    assert calls(ws, "leaf", files=[match[1]]) == [1000]
    return Path(match[1])


@pytest.mark.parametrize("env, name", [({}, "gmon.out"), ({"PMI_RANK": "2"}, "gmon.out.2")])
def test_start_directory_stands_in_for_one_that_is_gone(ws, env, name):
    build(ws, PROGRAM)
    path = play_with_spare(ws, "removes_its_directory", cause="No such file", env=env)
    assert path == ws.dir / name


def test_start_directory_stands_in_for_a_missing_one(ws):
    build(ws, PROGRAM)
    path = play_with_spare(ws, "stays", cause="No such file", env={"GMON2_OUT": "missing/chosen"})
    assert path.parent == ws.dir


def test_each_run_that_lost_write_access_gets_a_new_private_file(public_ws):
    ws = public_ws
    build(ws, PROGRAM)
    paths = {play_with_spare(ws, "loses_write_access", cause="Permission denied") for _ in "12"}
    assert len(paths) == 2 and written(ws) == set()
    for path in paths:
        assert ws.dir / "spare" in path.parents
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_program_is_unharmed_when_no_place_works(public_ws):
    build(public_ws, PROGRAM)
    env = {"TMPDIR": f"{public_ws.dir}/missing"}
    errors = play(public_ws, "loses_write_access", env=env).stderr
    assert re.match("libgmon2: cannot write .*gmon.out: Permission denied\n", errors)
    assert "instead" not in errors and written(public_ws) == set()


@pytest.mark.parametrize("target_exists", [True, False])
def test_symlink_is_not_followed(ws, target_exists):
    build(ws, PROGRAM)
    target = ws.dir / "target"
    if target_exists:
        target.write_text("precious")
    (ws.dir / "gmon.out").symlink_to(target)
    play_with_spare(ws, "stays", cause="it is a symbolic link")
    assert (ws.dir / "gmon.out").readlink() == target
    assert target.read_text() == "precious" if target_exists else not target.exists()


def test_symlink_to_a_directory_on_the_way_is_fine(ws):
    build(ws, PROGRAM)
    (ws.dir / "real").mkdir()
    (ws.dir / "alias").symlink_to("real")
    assert play(ws, "stays", env={"GMON2_OUT": "alias/chosen"}).stderr == ""
    assert_only_file(ws, "chosen", "real")


@pytest.fixture(params=[stat.S_ISUID, stat.S_ISGID], ids=["set-uid", "set-gid"])
def play_privileged(request, public_ws):
    """Root starts a program that belongs to nobody, so it gains no right by its mode."""
    if os.getuid() != 0:
        pytest.skip("only root can give a program to another user")
    program = build(public_ws, PROGRAM, "-static")
    os.chown(public_ws.dir, NOBODY, NOBODY)
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o750 | request.param)

    def run(*arguments, env):
        result = play(public_ws, "privileged", *arguments, env=env, status=None)
        if result.returncode == 77:
            pytest.skip("set-uid and set-gid bits have no effect here")
        assert result.returncode == 0
        return result

    return run


def test_privileged_program_ignores_every_variable(public_ws, play_privileged):
    env = {
        "GMON_OUT_PREFIX": "prefix",
        "GMON2_OUT": "chosen",
        "GMON2_PROFILE": "full",
        "GMON2_START": "off",
        "GMON2_RATE": "100",
        "GMON2_VERBOSE": "1",
        "GMON2_SAMPLER": "nonsense",
        **dict.fromkeys(RANK_VARIABLES, "3"),
    }
    assert play_privileged(env=env).stderr == ""
    assert_only_file(public_ws, "gmon.out")
    assert public_ws.gmon().histograms[0].rate == 1000


def test_privileged_program_uses_no_fallback(public_ws, play_privileged):
    errors = play_privileged("without a directory", env={"TMPDIR": str(public_ws.dir)}).stderr
    assert re.fullmatch("libgmon2: cannot write .*gmon.out: No such file or directory\n", errors)
    assert written(public_ws) == set()
