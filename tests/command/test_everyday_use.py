"""Daemons, pipes, slips of the hand and narrow terminals."""

import os
import re
import subprocess
import tempfile

import pytest
from support.command import column, gmon2, on_terminal, refusal, report
from support.paths import COMMAND


@pytest.mark.parametrize("user", ["0", "54321"], ids=["same user", "another user"])
def test_a_daemon_is_recorded(lab, user):
    if user != "0" and os.geteuid() != 0:
        pytest.skip("only root can become another user")
    lab.build("command/daemon.c", libs=[])
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        os.chmod(scratch, 0o755)
        assert gmon2(lab, "record", "-q", "./prog", user, env={"TMPDIR": scratch}).stderr == ""
        assert os.listdir(scratch) == []
    calls = column(report(lab), "calls")
    assert (calls["in_parent"], calls["in_child"]) == (3, 20)


def test_a_process_that_wrote_nothing_is_missed_aloud(lab):
    lab.build("command/daemon.c", libs=[])
    warning = gmon2(lab, "record", "-q", "./prog", "kill").stderr
    missing = re.search(r"([\d.]+) s of the run's .* not in the profile", warning)[1]
    assert float(missing) == pytest.approx(0.3, abs=0.1)
    assert f"{missing} s  not recorded" in gmon2(lab, "report").stdout


def test_record_outlives_the_reader_of_its_messages(glibc_run):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as unread:
        command = [COMMAND, "record", "sh", "-c", "./prog 7; exit 42"]
        assert subprocess.run(command, cwd=glibc_run.dir, stderr=unread).returncode == 42
    assert report(glibc_run)["leaf"]["calls"] == 7


@pytest.mark.parametrize(
    "words",
    [
        "record -o prog ./prog",
        "merge -o prog gmon2.pb",
        "flame -o ./gmon2.pb",
        "export --format folded -o gmon2.pb gmon2.pb",
    ],
)
def test_output_never_replaces_the_program_or_the_input(recorded, words):
    before = {path: path.read_bytes() for path in recorded.dir.iterdir()}
    assert "would replace" in refusal(recorded, *words.split(), status=2)
    assert {path: path.read_bytes() for path in recorded.dir.iterdir()} == before


def test_an_empty_output_name_fails_before_the_run(lab):
    assert "name of a file" in refusal(lab, "record", "-o", "", "echo", "ran", status=2)


@pytest.mark.parametrize(
    "pipeline",
    [
        '"$0" merge -o - gmon2.pb gmon2.pb | "$0" report -',
        '"$0" merge -o - gmon2.pb gmon2.pb | "$0" gprof -bp -',
        '"$0" export -f gmon gmon2.pb gmon2.pb | "$0" gprof -bp prog /dev/stdin',
    ],
)
def test_profiles_come_through_pipes(recorded, pipeline):
    assert re.search(r"(?m) 2000 .* leaf$", recorded.run("sh", "-c", pipeline, COMMAND).stdout)


@pytest.mark.parametrize("operands", [[], ["prog"]])
def test_gprof_finds_what_record_wrote(recorded, operands):
    assert re.search(r"(?m) 1000 .* leaf$", gmon2(recorded, "gprof", "-bp", *operands).stdout)


def test_gprof_tells_a_profile_from_a_program(recorded):
    gmon2(recorded, "export", "--format", "gmon", "-o", "gmon.out")
    assert "put that before it" in refusal(recorded, "gprof", "gmon.out", status=2)
    os.truncate(recorded.dir / "gmon2.pb", 100)
    assert "compressed data ends early" in refusal(recorded, "gprof", "gmon2.pb")


def test_a_private_profile_stays_private(recorded):
    (recorded.dir / "gmon2.pb").chmod(0o600)
    gmon2(recorded, "merge", "-o", "gmon2.pb", "gmon2.pb")
    assert (recorded.dir / "gmon2.pb").stat().st_mode & 0o777 == 0o600


def test_values_may_have_spaces_around_them(known):
    assert list(report(known, "--callers", " read ", "--limit", " 1 ")) == ["serve"]


def test_a_program_in_place_of_a_command_gets_a_hint(glibc_run):
    assert "put 'record --' before it" in refusal(glibc_run, "./prog", status=2)


@pytest.mark.parametrize("words", [["report"], ["diff", "gmon2.pb", "gmon2.pb"]])
def test_a_narrow_terminal_loses_columns_before_names(recorded, words):
    lines = on_terminal(recorded, *words, columns=46).splitlines()
    table = [line for line in lines if re.match(r" *\d\.\d+  +[-+\d]", line)]
    assert table and all(len(line) <= 46 and "..." not in line for line in table)
