"""gmon2 diff."""

import random
import re

import pytest
from support.command import gmon2, gmon2_json, on_terminal
from support.pprof_writer import SyntheticProfile


def changes(lab, *arguments):
    rows = gmon2_json(lab, "diff", *arguments)["rows"]
    return {row["name"]: (row["old_calls"], row["new_calls"]) for row in rows}


def write_calls(path, counts):
    profile = SyntheticProfile()
    for name, count in counts.items():
        profile.calls("main", name, count).time([name], count)
    profile.write(path)


def test_across_a_rebuild_in_place(recorded):
    recorded.build("command/callers.c", "-DEXTRA_CODE", libs=[])
    gmon2(recorded, "record", "-o", "new.pb", "./prog", "1100")
    assert changes(recorded, "gmon2.pb", "new.pb")["leaf"] == (1000, 1100)


def test_gmon_files_of_two_builds(glibc_run):
    lab = glibc_run
    (lab.dir / "gmon.out").rename(lab.dir / "old.out")
    lab.build("command/callers.c", "-DEXTRA_CODE", out="new", libs=[])
    lab.run("./new", "7")
    assert changes(lab, "--old-exe", "prog", "--exe", "new", "old.out", "gmon.out")["leaf"] == (1000, 7)


def test_clones_match_their_original(lab):
    write_calls(lab.dir / "old", {"f": 5, "g.part.0": 2, "same": 1})
    write_calls(lab.dir / "new", {"f.constprop.0.isra.0": 4, "f.isra.1": 2, "g.part.3": 1, "same": 1})
    assert changes(lab, "old", "new") == {"f": (5, 6), "g.part": (2, 1)}
    assert re.search(r"0.005 +0.006 +\+0.001 +5 +6 +\+20.0% +f\n", gmon2(lab, "diff", "old", "new").stdout)


@pytest.mark.parametrize(
    "new, allowed, blamed",
    [
        ({"f": 110, "g": 900}, "10", None),
        ({"f": 111, "g": 900}, " 10 %", "f: calls rose from 100 to 111"),
        ({"f": 100, "g": 900}, "0", None),
        ({"f": 100, "g": 900, "added": 5}, "1", None),
        ({"f": 100, "g": 900, "added": 500}, "10", "[all]: calls rose from 1000 to 1500"),
    ],
)
def test_gate(lab, new, allowed, blamed):
    write_calls(lab.dir / "old", {"f": 100, "g": 900})
    write_calls(lab.dir / "new", new)
    result = gmon2(lab, "diff", "--fail-above", allowed, "old", "new", status=3 if blamed else 0)
    assert blamed in result.stderr if blamed else result.stderr == ""


def test_a_gate_with_no_calls_to_judge_does_not_pass(lab):
    SyntheticProfile().time(["f"], 1).write(lab.dir / "time")
    assert "build with -pg" in gmon2(lab, "diff", "--fail-above=5", "time", "time", status=1).stderr


def compared(lab, *options):
    return gmon2_json(lab, "diff", *options, "old", "new")


def causes(lab, *options):
    rows = compared(lab, *options)["rows"]
    return {row["name"]: pytest.approx(row["explains"]) for row in rows if not row["within_error"]["explains"]}


def write_chain(path, calls, ms_per_call, library_ms=0):
    """main calls a, which calls b, which calls c, which calls a std:: template."""
    names, profile = ["main", "a", "b", "c"], SyntheticProfile()
    for depth, (count, ms) in enumerate(zip(calls, ms_per_call), 1):
        profile.calls(names[depth - 1], names[depth], count).time(names[depth::-1], count * ms)
    profile.time(["_ZSt4sortv", *names[::-1]], library_ms).write(path)


@pytest.mark.parametrize(
    "calls, ms_per_call, library_ms, expected",
    [
        ((10, 100, 1000), (1, 1, 3), 0, {"c": 2}),
        ((10, 100, 1000), (1, 1, 1), 900, {"c": 0.9}),
        ((10, 100, 3000), (1, 1, 1), 0, {"b": 2}),
        ((10, 300, 3000), (1, 1, 1), 0, {"a": 2.2}),
        ((30, 300, 3000), (1, 1, 1), 0, {"main": 2.22}),
        ((10, 10, 100), (1, 1, 1), 0, {"a": -0.99}),
        ((20, 200, 6000), (1, 1, 1), 0, {"b": 4, "main": 1.11}),
    ],
)
def test_who_explains_a_change(lab, calls, ms_per_call, library_ms, expected):
    write_chain(lab.dir / "old", (10, 100, 1000), (1, 1, 1))
    write_chain(lab.dir / "new", calls, ms_per_call, library_ms)
    assert causes(lab) == expected
    assert compared(lab)["rows"][0]["name"] == next(iter(expected))


@pytest.mark.parametrize("seed", range(8))
def test_the_causes_add_up_whatever_the_recursion(lab, seed):
    choose, names = random.Random(seed), [*"abcdef", "_ZSt4sortv", "g@plt"]
    for file in ("old", "new"):
        profile = SyntheticProfile()
        for _ in range(30):
            profile.time(choose.choices(names, k=choose.randint(1, 5)), choose.randint(1, 999))
            profile.calls(*choose.choices(names, k=2), 10 ** choose.randint(0, 6))
        profile.write(lab.dir / file)
    result = compared(lab)
    assert sum(row["explains"] for row in result["rows"]) == pytest.approx(result["all"]["explains"], abs=1e-5)


def test_total_time_and_sampling_error(lab):
    SyntheticProfile().time(["steady", "main"], 1000).time(["slow", "main"], 100).write(lab.dir / "old")
    SyntheticProfile().time(["steady", "main"], 1120).time(["slow", "main"], 200).write(lab.dir / "new")
    text = gmon2(lab, "diff", "old", "new").stdout
    assert [line.split() for line in text.splitlines()[2:5]] == [
        "0.100 0.200 +0.100 - - - 0.200 +0.100 +0.100 slow".split(),
        "0.000 0.000 +0.000 - - - 1.320 +0.220 - main".split(),
        "1.000 1.120 +0.120 - - - 1.120 +0.120~ +0.120~ steady".split(),
    ]
    assert on_terminal(lab, "diff", "old", "new").count("+0.120~") == 3
    assert "Every change in time is within" in gmon2(lab, "diff", "old", "old").stdout


def test_sorting_and_selecting(lab):
    write_chain(lab.dir / "old", (10, 100, 1000), (1, 1, 1))
    write_chain(lab.dir / "new", (10, 300, 3000), (1, 1, 1))
    firsts = {key: compared(lab, "--sort", key)["rows"][0]["name"] for key in ("self", "calls", "per-call")}
    assert firsts == {"self": "c", "calls": "c", "per-call": "a"}
    assert [row["name"] for row in compared(lab, "--match", "b")["rows"]] == ["b"]
    assert compared(lab, "--ignore", "c")["all"]["new_self"] == 0.31
    gmon2(lab, "diff", "--fail-above=5", "--match=a", "old", "new")
    gmon2(lab, "diff", "--fail-above=5", "--match=b", "old", "new", status=3)


def record_helpers(lab, out, counts, *flags, folder="src"):
    """Builds in place a program whose files each have a static helper, called so often."""
    files = []
    for number, (name, count) in enumerate(counts.items()):
        files.append(lab.dir / folder / name)
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_text(
            "static __attribute__((noipa)) void helper(void) {}\n"
            f"__attribute__((constructor)) void f{number}(void) {{ for (int n = {count}; n--;) helper(); }}\n"
        )
    (lab.dir / "main.c").write_text("int main(void) { return 0; }\n")
    lab.run("gcc", "-O2", "-pg", *flags, *files, "main.c", "-o", "prog")
    gmon2(lab, "record", "-q", "-o", out, "./prog")


@pytest.mark.parametrize(
    "first, second, flags",
    [
        ("a.c", "b.c", ["-g"]),
        ("a.c", "b.c", []),
        ("a.c", "b.c", ["-g", "-flto"]),
        ("a.c", "b.c", ["-flto"]),
        ("a/util.c", "b/util.c", ["-g"]),
    ],
)
def test_static_namesakes_stay_apart(lab, first, second, flags):
    record_helpers(lab, "old", {first: 1000000, second: 100}, *flags)
    record_helpers(lab, "new", {first: 1000000, second: 10000}, *flags, folder="other/checkout")
    assert "from 100 to 10000" in gmon2(lab, "diff", "--fail-above=5", "old", "new", status=3).stderr
    record_helpers(lab, "new", {second: 100, first: 1000000}, *flags)
    gmon2(lab, "diff", "--fail-above=0", "old", "new")


def test_a_narrow_terminal_says_which_change_is_in_calls(lab):
    write_calls(lab.dir / "old", {"f": 1000})
    write_calls(lab.dir / "new", {"f": 3000})
    lines = on_terminal(lab, "diff", "old", "new", columns=80).splitlines()
    assert "new calls" not in lines[0] and lines[0].index("calls %") == lines[1].index("+200.0%")
    assert max(map(len, lines)) <= 80


def test_a_new_namesake_is_new(lab):
    record_helpers(lab, "old", {"big.c": 0, "a.c": 100}, "-g")
    record_helpers(lab, "new", {"big.c": 10000, "a.c": 100}, "-g")
    assert changes(lab, "old", "new")["helper (big.c)"] == (0, 10000)
    gmon2(lab, "diff", "--fail-above=0", "--match=helper", "old", "new")


@pytest.mark.parametrize(
    "old, new, status",
    [
        ({0: 10, 1: 5000}, {1: 10, 2: 5000}, 0),
        ({0: 10, 1: 5000}, {0: 5000, 1: 10}, 0),
        ({0: 10, 1: 5000}, {0: 20, 1: 10, 2: 5000}, 0),
        ({8: 10, 9: 5000, 10: 7}, {9: 10, 10: 5000, 11: 6}, 0),
        ({0: 10, 1: 5000}, {1: 20, 2: 5000}, 3),
        ({0: 10, 1: 5000}, {0: 3, 1: 20, 2: 5000, 3: 1}, 3),
    ],
)
@pytest.mark.parametrize(
    "symbol",
    [
        lambda n: f"main._omp_fn.{n}",
        lambda n: f"_ZZ4mainENKUlvE{n - 1 if n else ''}_clEv",
        lambda n: f"_ZZ4mainENK{len(str(n)) + 2}$_{n}clEv",
    ],
    ids=["openmp", "gcc", "clang"],
)
def test_numbered_functions(lab, symbol, old, new, status):
    for file, counts in (("old", old), ("new", new)):
        write_calls(lab.dir / file, {symbol(number): count for number, count in counts.items()})
    gmon2(lab, "diff", "--fail-above=5", "old", "new", status=status)
