"""The page of gmon2 flame, in Chromium and Firefox."""

import contextlib
import os
import random
import shutil

import pytest
from support.browsers import Chromium, Firefox
from support.command import addresses, gmon2, gmon2_json, refusal, report, report_rows, write_gmon
from support.flame_page import Page, count, seconds
from support.lab import Lab
from support.paths import PROGRAMS
from support.pprof_writer import MS, SyntheticProfile

ADD = "shop::stock::Shelf<unsigned int>::add(unsigned int)"
WITH_WAITS = (*SyntheticProfile.types, ("wall", "nanoseconds"))
WHOLE_GRAPH = ["all 100", "serve 70, main 30", "read 30, walk 30", "read 20, walk 10"]


@pytest.fixture(scope="module", params=[Chromium, Firefox])
def browser(request, tmp_path_factory):
    with contextlib.closing(request.param(tmp_path_factory.mktemp("browser"))) as started:
        yield started


@pytest.fixture(scope="module")
def shop(tmp_path_factory, build_cache):
    lab = Lab(tmp_path_factory.mktemp("shop"), build_cache)
    lab.build("command/shop.cpp", libs=[])
    gmon2(lab, "record", "-q", "./prog")
    return lab


def shown(amount):
    """The page rounds to milliseconds."""
    return pytest.approx(amount, abs=0.000501)


def reported(lab, *options):
    rows = report(lab, *options).items()
    return {name: (shown(row["self"]), shown(row["total"]), row["calls"]) for name, row in rows}


def reported_neighbours(lab, side, function, *options):
    rows = report(lab, f"--{side}", function, *options).items()
    return {name: (shown(row["total"]), row["calls"]) for name, row in rows}


def test_zoom_and_tooltip(browser, known):
    page = Page(browser, known)
    assert page.frames() == WHOLE_GRAPH
    page.point_at(".frame", "serve")
    assert "0.700 s (70.0%) here, self 0.400 s" in page.text("#tooltip")
    page.click(".frame", "serve")
    assert page.frames() == ["all 100", "serve 100", "read 43"]
    page.click("#reset")
    assert page.frames() == WHOLE_GRAPH


def test_the_table_says_whether_it_follows_the_zoom(browser, known):
    page = Page(browser, known)
    page.click(".frame", "serve")
    assert page.text("#caption") == "4 functions in all stacks, not just the zoom"
    assert page.functions() == reported(known)
    page.click("button", "Follow the zoom")
    assert page.text("#caption") == "2 functions in the stacks through serve"
    assert page.functions() == {"serve": (0.4, 0.7, 0), "read": (0.3, 0.3, 0)}


def test_inverted_graph_and_sandwich(browser, known):
    page = Page(browser, known)
    page.click("button", "Inverted")
    assert page.frames() == ["all 100", "read 50, serve 40, walk 10", "serve 30, walk 20, walk 10", "main 20, main 10"]
    page.click("#rows .row", "walk")
    page.click("button", "Sandwich")
    assert page.frames("#caller-graph") == ["walk 100", "main 100"]
    assert page.frames() == ["walk 100", "read 67, walk 33"]
    assert page.neighbours("callers") == {"main": (0.3, 1), "walk": (0.1, 10)}
    page.click("#callees .row", "read")
    assert page.frames("#caller-graph") == ["read 100", "serve 60, walk 40", "main 40"]
    assert page.neighbours("callers") == {"serve": (0.3, 2**33), "walk": (0.2, 5)}


def test_back_forward_reload_and_links_restore_each_view(browser, known):
    page = Page(browser, known)
    steps = [
        lambda: page.enter("thread", "main (7)"),
        lambda: page.click(".frame", "walk"),
        lambda: page.press("z"),
        lambda: page.press("s"),
        lambda: page.enter("region", "load"),
        lambda: page.press("/", "rea"),
        lambda: page.click("button", "Inverted"),
        lambda: page.click("button", "Sandwich"),
        lambda: page.click("button", "Source"),
    ]
    views = [(page.address, page.everything())]
    for step in steps:
        step()
        views.append((page.address, page.everything()))
        assert views[-1][1] != views[-2][1]
    page.reload()
    for _, view in reversed(views[1:]):
        assert page.everything() == view
        page.travel(-1)
    assert page.everything() == views[0][1]
    page.travel(2)
    assert page.everything() == views[2][1]
    for address, view in views[5:8]:
        page.open(address)
        assert page.everything() == view


def test_an_address_from_another_profile_is_explained(browser, known):
    page = Page(browser, known, address="#view=nonsense&function=zz&zoom=zz&sort=%")
    assert page.frames() == WHOLE_GRAPH and len(page.texts("#warnings p")) == 2
    page.open("#thread=gone")
    assert "gone · not in this profile" in page.texts("#thread option") and page.functions() == {}


def test_an_address_that_was_typed(browser, known):
    page = Page(browser, known, address="#view=Sandwich&function=walk")
    assert page.frames("#caller-graph") == ["walk 100", "main 100"] and page.texts("#warnings p") == []


def test_threads_processes_and_nested_regions(browser, lab):
    profile = SyntheticProfile()
    for pid, command, path, ms in [(1, "make", "a", 100), (2, "cc", "a/parse", 200), (3, "cc", "b/parse", 700)]:
        labels = {"pid": pid, "command": command, "thread_id": pid, "thread_name": command, "region_path": path}
        profile.time([f"in{pid}", "main"], ms, **labels)
    profile.write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    choices = lambda picker: [text.replace("\u2003", ">") for text in page.texts(f"#{picker} option")[1:]]
    assert choices("process") == ["cc · 90.0%", ">cc (2) · 20.0%", ">cc (3) · 70.0%", "make (1) · 10.0%"]
    assert choices("region") == ["a · 30.0%", ">a/parse · 20.0%", "b · 70.0%", ">b/parse · 70.0%"]
    page.enter("region", "a")
    assert page.functions() == reported(lab, "--region", "a")
    page.enter("process", "cc")
    assert page.frames() == ["all 100", "main 100", "in2 100"]

    profile.time(["main"], 1000, pid=4, command="ld" + " a.o" * 100).write(lab.dir / "gmon2.pb")
    (long,) = [text for text in Page(browser, lab).texts("#process option") if text.startswith("ld a.o")]
    assert len(long) < 100 and long.endswith("a.o (4) · 50.0%")


def test_what_is_left_out_is_said(browser, known):
    page = Page(browser, known, "--thread", "worker")
    assert page.texts("#thread option")[0] == "Only --thread worker"
    assert page.text("#show-notes") == "0.100 s in no function, 0.300 s of CPU time outside the chosen thread or region"
    page.press("n")
    assert "0.100 s  profiler, in no row" in page.text("#runs")
    SyntheticProfile(comments=["calls not recorded: 12"]).time(["main"], 1).write(known.dir / "gmon2.pb")
    assert "12 calls could not be recorded" in Page(browser, known).text("#warnings")


def test_random_stacks_add_up_as_in_report(browser, lab):
    chance, names, profile = random.Random(17), [f"f{number}" for number in range(9)], SyntheticProfile()
    for _ in range(300):
        thread = chance.randint(1, 3)
        labels = {"thread_id": thread, "thread_name": "pool", "region_path": chance.choice(["a", "a/b", "c"])}
        profile.time(chance.choices(names, k=chance.randint(1, 12)), chance.randint(1, 50), **labels)
        profile.calls(*chance.choices(names, k=2), chance.randint(1, 10**12), **labels)
    profile.write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    for thread, region in [("", ""), ("pool (2)", ""), ("pool (3)", "a"), ("pool", "a/b")]:
        page.enter("thread", thread)
        page.enter("region", region)
        options = ["--thread", thread] * bool(thread) + ["--region", region] * bool(region)
        assert page.functions() == reported(lab, *options)
        for side in ("callers", "callees"):
            assert page.neighbours(side) == reported_neighbours(lab, side, page.text("#chosen"), *options)


def test_a_real_program_adds_up_as_in_report(browser, shop):
    page = Page(browser, shop)
    assert page.functions() == reported(shop)
    assert page.neighbours("callers") == reported_neighbours(shop, "callers", ADD)
    assert page.texts(".inlined, #rows .tag") == []

    page.click("#inline")
    assert page.functions() == reported(shop, "--inline")
    assert page.text("#chosen").startswith("inlined") and "weigh" in page.text("#chosen")
    assert any("weigh" in text for text in page.texts(".frame.inlined"))
    assert Page(browser, shop, "--inline").functions() == reported(shop, "--inline")

    page = Page(browser, shop, "--no-inline", address="#inline=on")
    assert page.texts("#inline") == [] and page.functions() == reported(shop)


def listing(page):
    """Self time, calls made and text, by line number."""
    rows = page.rows("#listing")
    return {int(number): (seconds(own), count(calls), text) for own, _, calls, number, text in rows}


def line_with(text):
    lines = (PROGRAMS / "command/shop.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_source_with_time_and_calls(browser, shop):
    page = Page(browser, shop, address="#view=source")
    (annotated,) = gmon2_json(shop, "annotate", ADD)["functions"]
    lines = {line["line"]: (shown(line["self"]), line["calls"]) for line in annotated["listings"][0]["lines"]}
    assert {number: listing(page)[number][:2] for number in lines} == lines
    assert "_M_realloc_insert" in listing(page)[line_with("push_back")][2]

    page.click(".callee", "weigh")
    rows = report_rows(shop, "--by", "line")
    expected = {row["line"]: shown(row["self"]) for row in rows if "weigh" in row["name"] and row["self"]}
    assert {number: own for number, (own, _, _) in listing(page).items() if own} == expected
    assert "// </script><img id=made src=x> &amp; <!-- {{profile}}" in listing(page)[line_with("made")][2]
    assert page.texts("#made") == []

    page.press("i", "/", "main", "Enter")
    _, calls, text = listing(page)[line_with("the first hundred")]
    assert calls == 100 and "100 calls" in text


def test_source_with_block_counts(browser, lab):
    lab.build("command/lines.c", "-O0", "-fsanitize-coverage=trace-pc")
    lab.run("./prog", "briefly")
    page = Page(browser, lab, "--exe", "prog")
    page.press("/", "main", "Enter", "4")
    assert [runs for runs, *_, text in page.rows("#listing") if text.startswith("leaf();")] == ["7"]


def test_source_that_is_left_out_moved_or_newer(browser, lab):
    source = shutil.copy(PROGRAMS / "command/shop.cpp", lab.dir)
    lab.build(source, libs=[])
    gmon2(lab, "record", "-q", "./prog")
    page = Page(browser, lab, "--no-source", address="#view=source")
    assert "the first hundred" not in page.file.read_text()
    assert "--no-source" in page.texts(".problem")[0] and listing(page)[line_with("weigh(item)")][0] > 0

    (lab.dir / "moved").mkdir()
    moved = shutil.move(source, lab.dir / "moved")
    assert "is missing" in Page(browser, lab, address="#view=source").texts(".problem")[0]
    os.utime(moved)
    page = Page(browser, lab, "--source-dir", "moved", address="#view=source")
    assert "is newer" in page.texts(".problem")[0] and "weigh(item);" in page.texts("#listing")[0]


def test_cpu_or_elapsed_time(browser, lab):
    profile = SyntheticProfile(types=WITH_WAITS)
    profile.samples += [
        (["work", "main"], (200 * MS, 0, 200 * MS), {}),
        (["work", "main"], (0, 3, 0), {}),
        (["take", "main"], (0, 0, 500 * MS), {"wait": "lock or condition"}),
        (["rest", "main"], (0, 0, 300 * MS), {"wait": "sleep"}),
    ]
    profile.write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    assert page.functions() == reported(lab) and page.texts("#reasons") == []
    page.click("button", "Elapsed")
    assert page.frames() == ["all 100", "main 100", "take 50, rest 30, work 20"]
    assert page.functions() == reported(lab, "--wall")
    page.click("#reasons button", "sleep")
    assert page.functions() == reported(lab, "--without-wait", "sleep")
    page.open("#time=elapsed&without=Lock,sleep")
    assert page.functions() == reported(lab, "--without-wait", "lock,sleep")

    page = Page(browser, lab, "--only-wait", "lock")
    assert page.functions() == reported(lab, "--only-wait", "lock")
    page.press("e")
    page.reload()
    assert page.functions() == reported(lab)


def test_a_run_that_mostly_waited_says_so(browser, lab):
    gmon2(lab, "record", "-q", "sleep", "0.6")
    page = Page(browser, lab)
    elapsed = gmon2_json(lab, "report")["elapsed"]
    assert seconds(page.texts("#totals > span")[1]) == shown(elapsed) and elapsed >= 0.6
    assert page.text("#warnings") == "The run mostly waited; 'gmon2 record --wall' shows where and why."

    gmon2(lab, "record", "-q", "--wall", "sleep", "0.6")
    page = Page(browser, lab)
    assert page.text("#warnings") == "The run mostly waited; Elapsed (e) shows where and why."
    page.press("e")
    assert page.texts("#warnings p") == [] and page.functions() == reported(lab, "--wall")


def test_threads_that_were_not_watched_are_mentioned(browser, lab):
    profile = SyntheticProfile(types=WITH_WAITS, comments=["threads not watched: 2"])
    profile.samples.append((["main"], (0, 0, MS), {"wait": "sleep"}))
    profile.write(lab.dir / "gmon2.pb")
    assert "did not show where 2 threads waited" in Page(browser, lab, "--wall").text("#warnings")


def test_comparison(browser, lab):
    for name, parse, send, calls, extra in [("old.pb", 200, 400, 10, "gone"), ("new.pb", 600, 405, 30, "added")]:
        profile = SyntheticProfile().time(["parse", "main"], parse).time(["send", "main"], send)
        profile.time([extra, "main"], 200).calls("main", "parse", calls).write(lab.dir / name)
    page = Page(browser, lab, "--diff", "old.pb", "new.pb")
    changes = {name: cells[2::2] for name, cells in page.table().items()}
    assert changes == {
        "parse": ["+0.400 s", "+0.400 s", "+20"],
        "added": ["+0.200 s", "+0.200 s", ""],
        "gone": ["−0.200 s", "−0.200 s", ""],
        "send": ["~+0.005 s", "~+0.005 s", ""],
        "main": ["", "+0.405 s", ""],
    }
    assert page.frames()[-1] == "parse 50, send 34, added 17"
    page.click("#widths button", "Old")
    assert page.frames()[-1] == "send 50, parse 25, gone 25"


def diff_rows(lab, *options):
    rows = gmon2_json(lab, "diff", *options, "old.pb", "gmon2.pb")["rows"]
    return [(row["name"], shown(row["explains"])) for row in rows]


def explained(page):
    return [(name, seconds(cells[0].lstrip("~").replace("−", "-"))) for name, cells in page.table().items()]


def test_a_comparison_leads_with_the_cause(browser, lab):
    for name, lookups, waited in [("old.pb", 100, 100), ("gmon2.pb", 900, 3000)]:
        profile = SyntheticProfile(types=WITH_WAITS)
        profile.samples += [
            (["lookup", "loop", "main"], (lookups * MS, 0, lookups * MS), {"thread_name": "one"}),
            (["lookup", "loop"], (0, lookups, 0), {"thread_name": "one"}),
            (["loop", "main"], (0, 1, 0), {"thread_name": "one"}),
            (["take", "main"], (0, 0, waited * MS), {"thread_name": "two", "wait": "sleep"}),
        ]
        profile.write(lab.dir / name)
    page = Page(browser, lab, "--diff", "old.pb")
    assert explained(page) == diff_rows(lab) and explained(page)[0] == ("loop", 0.8)
    assert page.text("#chosen") == "loop"
    page.press("e")
    assert explained(page) == diff_rows(lab, "--wall") and page.text("#chosen") == "take"
    page.enter("thread", "one")
    assert "Explains" not in page.texts("[data-sort]") and next(iter(page.table())) == "lookup"


def test_a_comparison_matches_functions_as_diff_does(browser, lab):
    SyntheticProfile().time(["work.isra.0", "main"], 100).write(lab.dir / "old.pb")
    SyntheticProfile().time(["work.constprop.3", "main"], 900).write(lab.dir / "gmon2.pb")
    rows = gmon2_json(lab, "diff", "old.pb", "gmon2.pb")["rows"]
    changes = {name: cells[2] for name, cells in Page(browser, lab, "--diff", "old.pb").table().items()}
    assert changes == {"work": "+0.800 s", "main": ""} and changes.keys() == {row["name"] for row in rows}


def test_unknown_calls_are_marked(browser, lab):
    profile = SyntheticProfile(comments=["#uncounted: all in synthetic"])
    profile.time(["work", "main"], 100).write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    assert page.functions() == reported(lab) == {"work": (0.1, 0.1, None), "main": (0, 0.1, None)}
    assert page.neighbours("callers") == {"main": (0.1, None)} and "not counted" in page.text("#unknown-calls")
    page.press("/", "main", "Enter", "4")
    assert page.text(".callee") == "work 0.100 s, ? calls"

    counted = SyntheticProfile().time(["work", "main"], 100).calls("main", "work", 3).calls("main", "quick", 7)
    counted.write(lab.dir / "new.pb")
    calls = {name: cells[-2:] for name, cells in Page(browser, lab, "--diff", "gmon2.pb", "new.pb").table().items()}
    assert calls == {"work": ["3", "?"], "quick": ["7", "?"], "main": ["", "?"]}


def test_times_are_rounded_as_in_report(browser, lab):
    for period, ms, text in [(MS, 1000.5, "1.001"), (MS // 10, 0.3, "0.0003")]:
        SyntheticProfile(period=period).time(["main"], ms).write(lab.dir / "gmon2.pb")
        assert gmon2(lab, "report").stdout.startswith(f"{text} s of CPU time")
        assert Page(browser, lab).text("#totals") == f"{text} s of CPU time"


def test_events_and_profiles_without_time(browser, lab):
    profile = SyntheticProfile(period=1, types=(("page-faults", "count"), ("calls", "count")))
    profile.time(["touch"], 2).write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    assert page.text("#totals") == "2,000,000 page-faults" and page.table()["touch"][0] == "2,000,000 100.0%"
    for profile in (SyntheticProfile(), SyntheticProfile().calls("main", "work", 3)):
        profile.write(lab.dir / "gmon2.pb")
        page = Page(browser, lab)
        page.press("4321")
        assert page.text("#graph") == "No time was sampled here." and page.functions() == reported(lab)


def test_a_gmon_file_has_no_total_time(browser, lab):
    lab.build("command/shop.cpp", libs=[])
    start = addresses(lab)["main"]
    write_gmon(lab.dir / "gmon.out", {start + 8: 250})
    page = Page(browser, lab, "--exe", "prog")
    assert page.table() == {"main": ["0.250 s 100.0%"]}
    assert "A gmon file has no stacks" in page.text("#warnings")


def test_search_takes_names_as_people_type_them(browser, lab):
    push_back = "_ZNSt6vectorIiSaIiEE9push_backERKi"
    append = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc"
    profile = SyntheticProfile().time([push_back, "main"], 300).time([append, "main"], 100)
    profile.time([f"deep{depth}" for depth in range(200)], 600).write(lab.dir / "gmon2.pb")
    page = Page(browser, lab)
    page.press("/", "vector::push_back")
    assert page.text("#matched") == "1 function, 0.300 s (30.0%)"
    assert "push_back" in page.text(".match") and len(page.table()) == 1
    assert page.is_in_view("#matched") and page.is_in_view("#rows .row")
    others = dict.fromkeys([" Vector<int>::PUSH_back ", "vec*back", push_back], "0.300 s (30.0%)")
    others |= dict.fromkeys(["std::basic_string::append", "std::string::append", "...ing<>::app"], "0.100 s (10.0%)")
    for typed, time in others.items():
        page.enter("search", typed)
        assert page.text("#matched") == f"1 function, {time}", typed


def test_search_takes_a_file_or_a_line(browser, shop):
    page = Page(browser, shop)
    for place in ["command/shop.cpp", f"shop.cpp:{line_with('int main')}"]:
        page.enter("search", place)
        assert "main" in page.table() and page.functions() == reported(shop, "--match", place)


def test_a_long_name_shows_its_end_first_and_can_be_copied(browser, shop):
    page = Page(browser, shop)
    assert page.text("#chosen") == "Shelf<unsigned int>::add(unsigned int) shop::stock"
    browser.run("navigator.clipboard.writeText = (text) => { document.title = text; }")
    page.click("#copy")
    assert browser.run("return document.title") == ADD and page.text("#copy") == "Copied"


def test_the_keyboard_alone(browser, known):
    page = Page(browser, known)
    page.press("g", "Down", "Right", "Enter")
    assert page.frames() == ["all 100", "main 100", "walk 100", "read 67, walk 33"]
    page.press("Escape", "f", "Up")
    assert page.frames() == WHOLE_GRAPH and page.text("#chosen") == "walk"
    page.press("c", "Down", "Enter")
    assert page.text("#chosen") == "main"
    page.press("t", "Down")
    assert page.functions() == reported(known, "--thread", "main")
    page.press("3")
    assert page.frames("#caller-graph") == ["main 100"]
    page.press("?")
    assert page.texts("dialog h2") == ["Keys"]


def test_names_stay_text(browser, lab):
    name = "</script><b id=\"made\">'&amp;\\{{profile}}"
    region = "<!--<script>\"'<img id=made>&#%"
    labels = {"thread_name": name, "command": name, "region": region, "region_path": region}
    profile = SyntheticProfile().time([name], 5, **labels).calls("main", name, 2**53 + 1, **labels)
    profile.write(lab.dir / "<i id=made>.pb")
    page = Page(browser, lab, "<i id=made>.pb")
    page.enter("region", region)
    page.reload()
    assert page.frames() == ["all 100", f"{name} 100"]
    assert page.functions()[name] == (0.005, 0.005, 2**53 + 1)
    page.point_at(".frame", name)
    assert name in page.text("#tooltip")
    for keys in ["2", "3", "4", "n"]:
        page.press(keys)
        assert browser.run("return document.getElementById('made')") is None
    assert page.text("#runs h2") == "<i id=made>.pb"


def test_options_that_do_not_go_together(known):
    assert "do not go together" in refusal(known, "flame", "--inline", "--no-inline", status=2)
    assert "needs --diff" in refusal(known, "flame", "--old-exe", "prog", status=2)
    assert "record --wall" in refusal(known, "flame", "--wall")
    shutil.copy(known.dir / "gmon2.pb", known.dir / "old.pb")
    assert "old.pb" in refusal(known, "flame", "--diff", "old.pb", "-o", "old.pb", status=2)
