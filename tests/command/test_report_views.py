"""gmon2 report: trees, patterns, names that would print alike, and colour."""

import random
import re

import pytest
from support.command import column, gmon2, on_terminal, refusal, report, report_rows
from support.pprof_writer import SyntheticProfile


def tree(lab, *arguments):
    return [(row["depth"], row["name"], row["total"]) for row in report_rows(lab, *arguments)]


def printed_names(text):
    lines = text.split("\n\n")[1].splitlines()
    return [line[lines[0].index("function") :] for line in lines[1:]]


def with_functions(lab, symbols):
    profile = SyntheticProfile()
    for place, symbol in enumerate(symbols):
        profile.time([symbol], 1000 - place)
    profile.write(lab.dir / "gmon2.pb")


def test_top_down(known):
    assert tree(known, "--tree") == [
        (0, "serve", 0.7), (1, "read", 0.3), (0, "main", 0.3), (1, "walk", 0.3), (2, "read", 0.2),
    ]  # fmt: skip
    text = gmon2(known, "report", "--tree").stdout
    assert re.search(r"0.100 +10.0 +0.300 +30.0 +1    walk\n +0.200 .* 5      read\n", text)


def test_bottom_up(known):
    assert tree(known, "--bottom-up", "--min-percent", "15%") == [
        (0, "read", 0.5), (1, "serve", 0.3), (1, "walk", 0.2), (2, "main", 0.2), (0, "serve", 0.4),
    ]  # fmt: skip


def test_a_tree_begins_at_the_focus(known):
    assert tree(known, "--tree", "--focus", "walk") == [(0, "walk", 0.3), (1, "read", 0.2)]
    assert tree(known, "--bottom-up", "--focus", "walk") == [(0, "walk", 0.3), (1, "main", 0.3)]


def test_a_deep_tree_fits_the_terminal(lab):
    SyntheticProfile().time([f"level{n}" for n in range(1000, 0, -1)], 1).write(lab.dir / "gmon2.pb")
    shown = on_terminal(lab, "report", "--tree")
    assert max(map(len, shown.splitlines())) <= 80 and "[999] level1000" in shown


def test_random_trees_add_up(lab):
    choose, profile = random.Random(1), SyntheticProfile()
    for _ in range(200):
        profile.time(choose.choices("abcde", k=choose.randint(1, 6)), choose.randint(1, 9))
    profile.write(lab.dir / "gmon2.pb")
    flat = column(report(lab), "self")
    top_down = report_rows(lab, "--tree", "--min-percent=0")
    for name, seconds in flat.items():
        assert sum(row["self"] for row in top_down if row["name"] == name) == pytest.approx(seconds)
    assert {name: total for depth, name, total in tree(lab, "--bottom-up") if depth == 0} == flat


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--focus", "walk"], {"read": 0.2, "walk": 0.1}),
        (["--ignore", "walk"], {"read": 0.3, "serve": 0.4}),
        (["--focus", "^(walk|serve)$", "--ignore", " read "], {"serve": 0.4, "walk": 0.1}),
        (["--match", "e"], {"read": 0.5, "serve": 0.4}),
        (["--match", "*alk"], {"walk": 0.1}),
        (["--focus", "read", "--by", "thread"], {"worker (8)": 0.3, "main (7)": 0.2}),
    ],
)
def test_patterns(known, options, expected):
    assert column(report(known, *options), "self") == expected


def test_what_patterns_leave_out_is_said(known):
    text = gmon2(known, "report", "--focus", "walk", "--match", "read").stdout
    assert "0.700 s  in stacks left out" in text and "0.100 s  in functions that do not match" in text


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--focus", "nothing"], 1, "no function 'nothing'"),
        (["--match", "a("], 1, "nor a regular expression"),
        (["--match", " "], 2, "empty"),
        (["--tree", "--callers", "read"], 2, "--focus"),
        (["--per-call", "--focus", "read"], 2, "all of a function's stacks"),
        (["--tree", "--min-percent", "few"], 2, "percentage"),
    ],
)
def test_mistakes(known, options, status, message):
    assert message in refusal(known, "report", *options, status=status)


def test_a_name_wins_over_a_pattern(lab):
    with_functions(lab, ["parse", "parse_all", "_ZNSt6vectorIiSaIiEE9push_backEOi"])
    assert list(report(lab, "--match", "parse")) == ["parse"]
    assert len(report(lab, "--match", "pars")) == 2
    assert report(lab, "--callers", "vector::push_back") == {}


def test_time_per_call(known):
    rows = report(known, "--sort", "per-call")
    assert list(rows)[:2] == ["walk", "read"]
    assert rows["walk"]["total_per_call"] == pytest.approx(0.3 / 11)
    assert rows["serve"]["self_per_call"] is None
    assert re.search(r" 11 +9.09ms +27.3ms  walk\n", gmon2(known, "report", "--per-call").stdout)


def test_by_file(recorded):
    rows = {name.rpartition("/")[2]: row for name, row in report(recorded, "--by", "file").items()}
    assert rows["callers.c"]["calls"] == 1005 and rows["callers.c"]["total"] > 0.1
    assert rows["load.h"]["self"] > rows["callers.c"]["self"]


TWINS = [
    "_ZN2re5MatchILb1ELb0EEEvRKSt6vectorIiSaIiEE",
    "_ZN2re5MatchILb1ELb1EEEvRKSt6vectorIiSaIiEE",
    "_ZN2re5MatchILb0ELb0EEEvRKSt6vectorIiSaIiEE",
    "_ZN2re5MatchILb0ELb0EEEvRKSt6vectorIdSaIdEE",
    "_ZN1AD0Ev", "_ZN1AD2Ev", "_ZN1AC1Ev", "_ZN1AC2Ev", "_ZN1A3getEv", "_ZNK1A3getEv",
    "_ZNSt17_Function_handlerIFviEZ4mainEUliE_E9_M_invokeERKSt9_Any_dataOi",
    "_ZNSt17_Function_handlerIFviEZ4mainEUliE0_E9_M_invokeERKSt9_Any_dataOi",
    "_ZN1m2id17h0123456789abcdefE", "_ZN1m2id17hfedcba9876543210E",
    "call<" + "Argument, " * 20 + "int>", "call<" + "Argument, " * 20 + "long>",
    "one_" + "long" * 30, "two_" + "long" * 30,
]  # fmt: skip


@pytest.mark.parametrize("columns", [None, "40", "60", "200"])
@pytest.mark.parametrize("options", [[], ["--full-names"], ["--tree"]])
def test_no_two_functions_print_alike(lab, columns, options):
    with_functions(lab, TWINS)
    text = gmon2(lab, "report", *options, env={"COLUMNS": columns} if columns else {}).stdout
    assert len(set(printed_names(text))) == len(TWINS), text


def test_a_printed_name_chooses_its_function(lab):
    with_functions(lab, TWINS[:-2])
    labels = {row["label"]: row["symbol"] for row in report_rows(lab)}
    assert labels["re::Match<> [true, false]"] == TWINS[0]
    for label, symbol in labels.items():
        assert [row["symbol"] for row in report_rows(lab, "--match", label)] == [symbol]


@pytest.mark.parametrize("columns", ["70", "90"])
def test_long_hints_leave_room_for_the_name(lab, columns):
    symbols = [f"_ZN7testing7FactoryI61{letter}{'x' * 60}E6CreateEv" for letter in "AB"]
    with_functions(lab, symbols)
    names = printed_names(gmon2(lab, "report", env={"COLUMNS": columns}).stdout)
    for name, letter, symbol in zip(names, "AB", symbols, strict=True):
        assert f"::Create [{letter}xxx" in name
        assert [row["symbol"] for row in report_rows(lab, "--match", name)] == [symbol]


def test_colour(known):
    assert "\x1b[31m0.500\x1b[0m" in on_terminal(known, "report", env={"NO_COLOR": "", "TERM": "xterm"})
    assert "\x1b" not in on_terminal(known, "report", env={"NO_COLOR": "1", "TERM": "xterm"})
    assert "\x1b" not in on_terminal(known, "report", env={"NO_COLOR": "", "TERM": "dumb"})
    plain, coloured = (gmon2(known, "report", *options).stdout for options in ([], ["--color=always"]))
    assert coloured != plain == re.sub("\x1b\\[\\d+m", "", coloured)
