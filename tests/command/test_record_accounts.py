"""What record says of its settings, of the whole run, and of what it could not collect."""

import re

import pytest
from support.command import gmon2, gmon2_json, report
from support.lab import UNPROFILED
from support.pprof_writer import SyntheticProfile

CAUSES = {"exit": "raw exit system call", "crash": "crashed where", "kill": "killed by SIGKILL"}


@pytest.mark.parametrize("ending", CAUSES)
def test_the_cause_of_no_profile_is_named_and_no_other(lab, ending):
    lab.build("command/sudden_end.c", **UNPROFILED)
    (line,) = gmon2(lab, "record", "./prog", ending, status=None).stderr.splitlines()
    assert [name for name, cause in CAUSES.items() if cause in line] == [ending]
    assert not re.search("static|TMPDIR|GMON2_START", line)


@pytest.mark.parametrize("ending", CAUSES)
def test_the_cause_of_a_childs_missing_profile_is_named(lab, ending):
    lab.build("command/sudden_end.c", **UNPROFILED)
    stderr = gmon2(lab, "record", "-q", "sh", "-c", f"./prog {ending}; exit $?", status=None).stderr
    assert "not in the profile" in stderr and CAUSES[ending] in stderr
    assert ending == "exit" or "static" not in stderr


def test_the_whole_run_includes_the_loading_of_short_processes(lab):
    script = "for ((i = 0; i < 100; i++)); do /bin/true; done; times"
    times = gmon2(lab, "record", "-q", "bash", "-c", script).stdout
    used = sum(float(seconds) for seconds in re.findall(r"0m([\d.]+)s", times))
    text = gmon2(lab, "report").stdout
    whole = float(re.search(r"The whole run took ([\d.]+) s", text)[1])
    assert whole == pytest.approx(used, rel=0.1, abs=0.02)
    assert re.search("loading and ending processes|not recorded", text)


@pytest.mark.parametrize("value", ["0", " No\r\n", "FALSE"])
def test_every_spelling_of_off_is_respected(glibc_run, value):
    gmon2(glibc_run, "record", "./prog", env={"GMON2_START": value})
    assert report(glibc_run) == {}


@pytest.mark.parametrize(
    "variable, value, words",
    [
        ("GMON2_RATE", "fast", "is not valid"),
        ("GMON2_START", "never", "is not valid"),
        ("GMON2_RAET", "10", "did you mean GMON2_RATE?"),
        ("GMON2_PROFILE", "mine.pb", "no effect under record"),
    ],
)
def test_a_mistake_is_reported_once_for_the_run(glibc_run, variable, value, words):
    result = gmon2(glibc_run, "record", "-q", "sh", "-c", "./prog 1; ./prog 2", env={variable: value})
    (line,) = result.stderr.splitlines()
    assert variable in line and words in line
    assert report(glibc_run)["leaf"]["calls"] == 3
    assert "rate: 1000 Hz" in gmon2_json(glibc_run, "report")["summary"]


def test_a_program_that_never_started_recording_is_explained(lab):
    stderr = gmon2(lab, "record", "true", env={"GMON2_START": "no"}, status=125).stderr
    assert "GMON2_START keeps recording off" in stderr


def test_the_parts_of_many_processes_add_up_to_the_whole(lab):
    """One has been sampled for 4 ms too long, and the other for 6 ms too short."""
    summaries = {"long": (14, 0), "short": (4, 6)}
    for name, (own, unsampled) in summaries.items():
        parts = [f"cpu own code: 0.{own:03} s", f"cpu not sampled: 0.{unsampled:03} s"]
        SyntheticProfile(comments=["cpu total: 0.010 s", *parts]).time(["f"], own).write(lab.dir / name)
    text = gmon2(lab, "report", *summaries).stdout
    assert "0.018 s  own code" in text and "0.002 s  not sampled" in text
