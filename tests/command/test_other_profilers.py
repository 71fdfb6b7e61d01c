"""CPU profiles that other profilers wrote."""

import json
import re

import pytest
from support.command import column, gmon2, gmon2_json, refusal, report
from support.gprof import Report
from support.paths import PROGRAMS
from support.pprof_writer import SyntheticProfile


def test_go(lab):
    home = {"HOME": str(lab.dir), "GOTOOLCHAIN": "local", "GO111MODULE": "off"}
    lab.run("go", "build", "-o", "prog", PROGRAMS / "command/profiles_itself.go", env=home)
    lab.run("./prog")
    top = lab.run("go", "tool", "pprof", "-top", "-unit=ms", "cpu.pprof", env=home).stdout
    seconds = int(re.search(r"(?m)(\d+)ms +[\d.]+% +main.spin$", top)[1]) / 1000
    for _ in "with the binary", "without":
        assert report(lab, "cpu.pprof")["main.spin"]["total"] == pytest.approx(seconds)
        assert "main.main;main.spin" in gmon2(lab, "export", "-f", "folded", "cpu.pprof").stdout
        assert report(lab, "--by", "line", "cpu.pprof")["main.main"]["line"] == 33
        (lab.dir / "prog").unlink(missing_ok=True)


def test_gperftools(lab):
    lab.build("command/callers.c", pg=False, libs=["-Wl,--no-as-needed", "-lprofiler"])
    said = lab.run("./prog", env={"CPUPROFILE": "cpu.prof", "CPUPROFILE_FREQUENCY": "200"}).stderr
    seconds = int(re.search(r"bytes = (\d+)/", said)[1]) / 200
    whole = gmon2(lab, "report", "--json", "cpu.prof")
    assert json.loads(whole.stdout)["sampled"] == pytest.approx(seconds)
    assert "warning" not in whole.stderr
    assert ";main;costly;work" in gmon2(lab, "export", "-f", "folded", "cpu.prof").stdout
    assert Report(gmon2(lab, "gprof", "-b", "-p", "cpu.prof").stdout).total_seconds > 0
    rows = report(lab, "cpu.prof")
    gmon2(lab, "merge", "-o", "sum", "cpu.prof", "cpu.prof")
    (lab.dir / "prog").unlink()
    assert report(lab, "sum")["costly"]["total"] == pytest.approx(2 * rows["costly"]["total"])


def foreign(lab, types, values, stack=("f", "main"), labels=None, **fields):
    profile = SyntheticProfile(types=[kind.split("/") for kind in types.split()], **fields)
    profile.samples.append((stack, values, labels or {}))
    return profile.write(lab.dir / "other.pb")


@pytest.mark.parametrize(
    "types, values, fields, unit, amount",
    [
        ("samples/count cpu/nanoseconds", (2, 20_000_000), {}, "seconds", 0.02),
        ("wall/ns CPU-time/Microseconds alloc/bytes", (9, 1500, 9), {"period": 0}, "seconds", 0.0015),
        ("samples/count", (7,), {"period": 10, "period_type": ("cpu", "milliseconds")}, "seconds", 0.07),
        ("samples/count", (7,), {}, "samples", 7),
        ("samples/count cycles/count", (1, 10**13), {}, "cycles", 10**13),
        ("alloc/bytes cycles/count", (9, 5), {}, "cycles", 5),
        ("cpu/microseconds calls/count", (1500, 2), {"period": 0}, "seconds", 0.0015),
        ("samples/count calls/count cpu/ms", (1, 2, 30), {"period": 0}, "seconds", 0.03),
        ("contentions/count delay/nanoseconds", (1, 5), {}, "delay nanoseconds", 5),
    ],
)
def test_sample_types(lab, types, values, fields, unit, amount):
    gmon2(lab, "merge", "-o", "again.pb", foreign(lab, types, values, **fields))
    for name in "other.pb", "again.pb":
        result = gmon2_json(lab, "report", name)
        assert (result["unit"], result["sampled"], result["rows"][0]["name"]) == (unit, amount, "f")


def test_a_count_too_large_for_gprof_gets_a_larger_unit(lab):
    text = gmon2(lab, "gprof", "-b", "-p", foreign(lab, "ticks/count", (5 * 10**9,))).stdout
    assert "counts as 1 kticks" in text and Report(text).seconds["f"] == 5 * 10**6


def test_a_sample_without_a_stack_and_a_thread_label(lab):
    path = foreign(lab, "cpu/seconds", (3,), stack=(), labels={"thread name": "worker"})
    assert column(report(lab, "--thread", "worker", path), "self") == {"[unknown]": 3}


@pytest.mark.parametrize("depth", [1024, 1025, 5000])
def test_a_deep_stack_keeps_both_ends(lab, depth):
    stack = [f"f{number}" for number in range(depth)]
    gmon2(lab, "merge", "-o", "again.pb", foreign(lab, "cpu/seconds", (3,), stack=stack))
    expected = stack if depth == 1024 else [*stack[:512], "[omitted]", *stack[-511:]]
    for name in "other.pb", "again.pb":
        assert gmon2(lab, "export", "-f", "folded", name).stdout.split()[0].split(";") == expected[::-1]


def test_a_count_of_objects_is_a_profile_of_memory(lab):
    path = foreign(lab, "inuse_objects/count", (3,), period_type=("space", "bytes"))
    assert "profile of memory" in refusal(lab, "report", path)


def test_a_difference_is_refused(lab):
    assert "difference of profiles" in refusal(lab, "report", foreign(lab, "cpu/seconds", (-3,)))
