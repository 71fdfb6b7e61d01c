"""Our files, in readers that others wrote."""

import re

import pytest
from support.command import gmon2, report


def test_folded(known):
    assert gmon2(known, "export", "--format", "folded").stdout.splitlines() == [
        "main;walk;read 200",
        "main;walk;walk 100",
        "serve 400",
        "serve;read 300",
    ]
    assert gmon2(known, "export", "-f", "folded", "--region", "a/b").stdout == "serve;read 300\n"


def test_folded_stacks_have_inlined_frames(recorded):
    folded = ["export", "--format", "folded"]
    assert ";main;costly;work;inlined_wait;spin_ms " in gmon2(recorded, *folded).stdout
    assert ";main;costly;work " in gmon2(recorded, *folded, "--no-inline").stdout


def annotate(lab, *options):
    gmon2(lab, "export", "--format", "callgrind", "-o", "callgrind.out")
    result = lab.run("callgrind_annotate", "--threshold=100", *options, "callgrind.out")
    assert result.stderr == ""
    return result.stdout.replace(",", "")


def test_callgrind_annotate_agrees_on_self_and_inclusive_time(known):
    def milliseconds(*options):
        rows = re.findall(r"(?m)^ *(\d+)000000 \(.*\) +\?\?\?:(\w+)", annotate(known, *options))
        return {name: int(amount) for amount, name in rows}

    assert milliseconds() == {"read": 500, "serve": 400, "walk": 100}
    assert milliseconds("--inclusive=yes") == {"read": 500, "serve": 700, "walk": 300, "main": 300}


def test_callgrind_annotate_shows_calls_in_the_source(recorded):
    text = annotate(recorded, "--auto=yes")
    assert re.search(r"the costly call \*/\n.*=> \S*callers.c:work \(1x\)", text)
    assert "callers.c:leaf (1000x)" in text


def test_stock_gprof_reads_an_exported_profile(recorded):
    exported = gmon2(recorded, "export", "--format", "gmon", text=False).stdout
    (recorded.dir / "gmon.out").write_bytes(exported)
    stock = recorded.gprof()
    assert stock.callers["leaf"] == {"main": 1000} and stock.callers["main"] == {"_start": 1}
    assert stock.seconds["work"] == pytest.approx(report(recorded)["work"]["total"], abs=0.011)


def test_go_tool_pprof_reads_a_recorded_profile(recorded):
    def top(*options):
        home = {"HOME": str(recorded.dir), "GOTOOLCHAIN": "local"}
        return recorded.run("go", "tool", "pprof", "-top", *options, "gmon2.pb", env=home).stdout

    assert re.search(r"(?m)^ +1000 .* leaf$", top("-sample_index=calls"))
    time = top("-unit=ms", "-noinlines")
    assert "Type: cpu" in time
    total = float(re.search(r"(?m)([\d.]+)ms +[\d.]+% +costly$", time)[1])
    assert total == pytest.approx(report(recorded)["costly"]["total"] * 1000, abs=0.1)
