"""In a C++ project with a shared library, LTO and lambdas, diff and annotate find a planted slowdown."""

import pytest
from support.command import gmon2, gmon2_json, report
from support.paths import PROGRAMS


def record_shop(lab, out, library=(), program=(), cc="g++"):
    """Builds in place, so an earlier profile loses its binaries."""
    flags = ["-O2", "-flto"] if cc == "g++" else ["-O2"]
    lab.build("command/shop/stock.cpp", *flags, *library, "-shared", "-fPIC", cc=cc, out="libstock.so", libs=[])
    link = ["-L.", "-lstock", "-Wl,-rpath,$ORIGIN"]
    lab.build("command/shop/main.cpp", *flags, *program, cc=cc, libs=link)
    gmon2(lab, "record", "-q", "-o", out, "./prog", env={"GMON2_RATE": "4000"})


def line_of(words, file="main.cpp"):
    lines = (PROGRAMS / "command/shop" / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


@pytest.mark.parametrize("cc", ["g++", "clang++"])
@pytest.mark.parametrize(
    "plant, culprit, line",
    [
        ({"library": ["-DSLOW_LIBRARY"]}, "Stock::price_of", "planted in the library"),
        (
            {"program": ["-DSLOW_LAMBDA", "-DEXTRA_LAMBDA"]},
            f"lambda in main (main.cpp:{line_of('// prices')})",
            "planted in the lambda",
        ),
    ],
    ids=["library", "lambda"],
)
def test_the_cause_is_first_and_its_line_is_shown(lab, cc, plant, culprit, line):
    record_shop(lab, "old.pb", cc=cc)
    record_shop(lab, "new.pb", cc=cc, **plant)
    changes = gmon2_json(lab, "diff", "old.pb", "new.pb")
    first = changes["rows"][0]
    assert first["label"].startswith(culprit) and first["old_calls"] == first["new_calls"]
    assert first["explains"] > 0.7 * changes["all"]["explains"] > 0
    assert first["new_self"] < max(row["new_self"] for row in changes["rows"])
    assert culprit in gmon2(lab, "diff", "old.pb", "new.pb").stdout.splitlines()[2]

    (function,) = gmon2_json(lab, "annotate", first["label"], "new.pb")["functions"]
    planted = [row for part in function["listings"] for row in part["lines"] if line in row["text"]]
    assert planted[0]["total"] > 0.25 * function["total"]
    assert line in gmon2(lab, "annotate", first["label"], "new.pb").stdout


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_renumbered_lambdas_raise_no_alarm(lab, cc):
    record_shop(lab, "old.pb", cc=cc)
    record_shop(lab, "new.pb", cc=cc, program=["-DEXTRA_LAMBDA"])
    gmon2(lab, "diff", "--fail-above", "1", "old.pb", "new.pb")
    gmon2(lab, "diff", "--fail-above", "1", "new.pb", "old.pb")
    calls = {row["label"]: row["calls"] for row in report(lab, "old.pb").values()}
    assert calls[f"lambda in main (main.cpp:{line_of('// counts')})"] == 6000
    assert calls[f"lambda in main (main.cpp:{line_of('// prices')})"] == 60000
