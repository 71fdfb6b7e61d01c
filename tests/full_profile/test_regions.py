"""gmon2_region_begin and gmon2_region_end label time and calls."""

import pytest
from endings.harness import about, both_links, both_samplers, build, calls, play, written
from full_profile.pprof_reader import PprofFile
from full_profile.profiled import record

PROGRAM = "full_profile/regions.c"


def calls_by_path(ws, *scenario):
    build(ws, PROGRAM)
    return record(ws, *scenario)[0].calls("leaf", by="region_path")


@both_links
def test_nested_regions_label_calls(ws, link):
    build(ws, PROGRAM, *link)
    profile, _ = record(ws, "nested")
    assert profile.calls("leaf", by="region") == {None: 3, "outer": 77, "inner": 1100}
    assert profile.calls("leaf", by="region_path") == {
        None: 3,
        "outer": 70,
        "outer/inner": 100,
        "outer/outer": 7,
        "inner": 1000,
    }
    assert calls(ws, "leaf") == [1180]


@both_samplers
def test_nested_regions_label_time(ws, sampler):
    build(ws, PROGRAM)
    profile, _ = record(ws, "timed", env={"GMON2_SAMPLER": sampler})
    expected = {None: about(0.05), "parse": about(0.1), "parse/lex": about(0.15)}
    assert profile.seconds(by="region_path") == expected


def test_unbalanced_end_is_harmless(ws):
    assert calls_by_path(ws, "unbalanced") == {None: 3, "closed": 10, "left open": 100}


def test_regions_belong_to_their_thread(ws):
    assert calls_by_path(ws, "per_thread") == {None: 3, "worker": 30, "main": 100}


@pytest.mark.parametrize(
    "names, path",
    [
        (["GET /index", "C:\\temp"], "GET \\/index/C:\\\\temp"),
        (['</script>"', "größe\n%s"], '<\\/script>"/größe\n%s'),
        (["a" * 200, "b" * 200], "a" * 200 + "/" + "b" * 200),
    ],
    ids=["separators", "markup", "long"],
)
def test_names_are_copied_and_stay_text(ws, names, path):
    build(ws, PROGRAM)
    profile, _ = record(ws, "named_by_arguments", *names)
    assert profile.calls("leaf", by="region") == dict.fromkeys(names, 1)
    assert profile.calls("leaf", by="region_path")[path] == 1


def test_many_names(ws):
    assert calls_by_path(ws, "many_names") == {f"request {i}": i % 7 + 1 for i in range(1, 2001)}


def test_very_deep_nesting_unwinds_in_step(ws):
    build(ws, PROGRAM)
    play(ws, "very_deep", env={"GMON2_PROFILE": "full.pb"})
    by_path = PprofFile(ws.dir / "full.pb").calls("leaf", by="region_path")
    assert (by_path["r"], by_path[None], sum(by_path.values())) == (10, 100, 111)


def test_forked_child_stays_in_the_open_region(ws):
    build(ws, PROGRAM)
    parent, output = record(ws, "across_fork")
    child = PprofFile(ws.dir / f"full.pb.{output.strip()}")
    assert parent.calls("leaf", by="region") == {"server": 1}
    assert child.calls("leaf", by="region") == {"server": 10, None: 100}


def test_regions_outlast_reset_and_moncontrol(ws):
    assert calls_by_path(ws, "across_reset_and_pause") == {"kept": 10, "kept/begun while off": 1000}


def test_regions_change_nothing_without_the_full_profile(ws):
    build(ws, PROGRAM)
    assert play(ws, "nested").stderr == ""
    assert written(ws) == {"gmon.out"}
    assert calls(ws, "leaf") == [1180]


def test_regions_do_not_start_profiling(ws):
    build(ws, PROGRAM, pg=False)
    assert play(ws, "nested").stderr == ""
    assert written(ws) == set()
