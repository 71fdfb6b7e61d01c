"""Every usual way to write a command line means the same."""

import shutil

import pytest
from support.command import gmon2, refusal


@pytest.mark.parametrize(
    "words",
    ["-i -n 1", "-in 1", "-in1", "--inline --limit=1", "--inline=yes --limit 1", "-n 9 -n 1", "--lim 1"]
    + ["gmon2.pb -n1", "-n1 -- -n2", "--json=no -n1", "--json --json=False -n1"],
)
@pytest.mark.parametrize("environment", [{}, {"POSIXLY_CORRECT": "1"}])
def test_spellings(known, words, environment):
    shutil.copy(known.dir / "gmon2.pb", known.dir / "-n2")
    shown = gmon2(known, "report", *words.split(), env=environment).stdout
    assert shown == gmon2(known, "report", "-n", "1").stdout != gmon2(known, "report").stdout


@pytest.mark.parametrize(
    "words, message",
    [("--colour", "no option --colour"), ("-ix", "no option -x"), ("a --by", "--by needs a value")],
)
def test_a_mistake_is_named(lab, words, message):
    assert message in refusal(lab, "report", *words.split(), status=2)


@pytest.mark.parametrize("word", ["-h", "-?", "--help-all"])
def test_ways_to_ask_for_help(lab, word):
    assert gmon2(lab, "merge", word).stdout == gmon2(lab, "help", "merge").stdout
