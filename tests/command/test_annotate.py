"""gmon2 annotate."""

import os
import re
import shutil
import time

import pytest
from support.command import gmon2, gmon2_json, on_terminal, refusal, report
from support.paths import COMMAND, PROGRAMS, ROOT

SOURCE = PROGRAMS / "command/lines.c"


def annotated(lab, *arguments):
    return gmon2_json(lab, "annotate", *arguments)["functions"]


def line_with(function, words):
    (line,) = [line for part in function["listings"] for line in part["lines"] if words in line["text"]]
    return line


def record_copy(lab, text=None, *flags):
    source = lab.dir / "src/sub/lines.c"
    source.parent.mkdir(parents=True)
    source.write_bytes(text or SOURCE.read_bytes())
    lab.run("gcc", "-O1", "-g", "-pg", *flags, source, "-o", "prog")
    gmon2(lab, "record", "-q", "./prog")
    return source


@pytest.fixture
def lines(lab):
    lab.build("command/lines.c")
    gmon2(lab, "record", "-q", "./prog", env={"GMON2_RATE": "4000"})
    return lab


def test_lines_agree_with_the_report(lines):
    rows = report(lines)
    for function in annotated(lines, "lines.c"):
        row, own = rows[function["name"]], function["listings"][0]["lines"]
        assert [function[key] for key in ("self", "total", "calls")] == [row["self"], row["total"], row["calls"]]
        assert sum(line["self"] for line in own) == pytest.approx(row["self"])
    (main,) = annotated(lines, "main")
    assert line_with(main, "second")["total"] == rows["descend"]["total"] > 0
    assert [(call["name"], call["calls"]) for call in line_with(main, "cold")["callees"]] == [("leaf", 7)]
    recursion = line_with(annotated(lines, "descend")[0], "recurs")
    assert recursion["calls"] == 5 and recursion["total"] <= rows["descend"]["total"]


def test_cold_lines_are_folded(lines):
    text = gmon2(lines, "annotate", "main").stdout
    assert re.search(r"\d\.\d +1 +27 +spin\(rounds\); /\* first \*/\n.* 1 +-> spin\n", text)
    assert re.search(r" 7 +\.\.\. 4 lines\n", text) and "cold" not in text
    assert "cold" in gmon2(lines, "annotate", "main", "--min-percent", "0").stdout
    assert max(map(len, on_terminal(lines, "annotate", "main", columns=60).splitlines()[6:])) <= 60


def test_the_operands(lines):
    shutil.copy(lines.dir / "gmon2.pb", lines.dir / "saved")
    shutil.copy(lines.dir / "prog", lines.dir / "leaf")
    assert annotated(lines, "saved")[0]["name"] == "spin"
    assert [function["calls"] for function in annotated(lines, "leaf", "saved", "saved")] == [14]
    assert "no function 'absent'" in refusal(lines, "annotate", "absent")
    assert "absent.pb" in refusal(lines, "annotate", "absent.pb")
    assert "is none" in refusal(lines, "annotate", "--source-dir", "absent")


def test_an_inlined_function(recorded):
    (function,) = annotated(recorded, "inlined_wait")
    assert function["total"] == report(recorded, "--inline")["inlined_wait"]["total"] > 0
    assert function["listings"][0]["file"].endswith("callers.c")


def test_the_hottest_may_be_inlined_in_many_places(lab):
    lab.build("command/copies.c")
    gmon2(lab, "record", "-q", "./prog", env={"GMON2_RATE": "4000"})
    assert next(iter(report(lab))) == "alone"
    copied, alone = annotated(lab, "--limit", "2")
    assert (copied["name"], alone["name"]) == ("spin_ms", "alone")
    assert copied["self"] == pytest.approx(report(lab, "--inline")["spin_ms"]["self"], abs=0.005)


def test_sources_that_moved_or_changed(lab):
    source = record_copy(lab)
    assert "warning" not in gmon2(lab, "annotate", "main").stdout
    os.utime(source, (time.time() + 5,) * 2)
    assert f"{source} is newer than the build" in gmon2(lab, "annotate", "main").stdout
    (lab.dir / "src").rename(lab.dir / "moved")
    text = gmon2(lab, "annotate", "main").stdout
    assert f"{source} is missing" in text and re.search(r" 27 *\n.*-> spin", text)
    (lab.dir / "moved/lines.c").write_text("another file of that name\n")
    assert "/* first */" in gmon2(lab, "annotate", "main", "--source-dir", "moved/").stdout


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_source_text_as_editors_save_it(lab, ending):
    text = SOURCE.read_bytes().replace(b"\n", ending).replace(b"    spin", b"\tspin")
    record_copy(lab, b"\xef\xbb\xbf" + text.replace(b"first", b"first \xe9\x1b[2J"))
    line = line_with(annotated(lab, "main")[0], "first")
    assert (line["line"], line["text"]) == (27, "        spin(rounds); /* first \ufffd\\x1b[2J */")


def test_without_debug_information(lab):
    record_copy(lab, None, "-g0")
    assert "compile with -g" in gmon2(lab, "annotate", "main").stdout


def test_code_without_lines_still_answers_for_libc(lab):
    lab.run("gcc", "-O2", "-fno-inline", ROOT / "examples/readings.c", "-o", "prog")
    lab.run("sh", "-c", 'seq 70000 | "$0" record -q ./prog', COMMAND)
    text = gmon2(lab, "annotate", "--limit=1").stdout
    assert "== next_reading" in text and "compile with -g" in text


def test_a_lambda_is_listed_once_and_fits_a_terminal(lab):
    lab.build("command/shop.cpp", "-O2", libs=[])
    gmon2(lab, "record", "-q", "./prog")
    lines = (PROGRAMS / "command/shop.cpp").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if "[&]" in line]
    assert [function["label"] for function in annotated(lab, f"shop.cpp:{number}")] == [f"lambda in main (shop.cpp:{number})"]
    assert re.search(r"\d  \[\[gnu::noinline\]\] void add", on_terminal(lab, "annotate", "Shelf::add"))
    narrow = on_terminal(lab, "annotate", "main", columns=56)
    assert re.search(r"-> \.\.\..*::add\b", narrow), "a callee keeps the end of its name"


def test_block_counts_of_a_gmon_file(lab):
    lab.build("command/lines.c", "-O0", "-fsanitize-coverage=trace-pc")
    lab.run("./prog", "briefly")
    assert line_with(annotated(lab, "--exe", "prog", "spin")[0], "sink += i")["runs"] == 100
    text = gmon2(lab, "annotate", "--exe", "prog", "--min-percent=0", "main", "gmon.out").stdout
    assert re.search(r" 7 +7 +32 +leaf\(\);", text)
