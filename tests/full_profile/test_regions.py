"""gmon2_region_begin and gmon2_region_end label time and calls."""

import pytest
from support.marks import both_links
from support.pprof_reader import PprofFile
from support.tolerance import about

PROGRAM = "full_profile/regions.c"


def calls_by_path(lab, *scenario):
    lab.build(PROGRAM)
    return lab.full_profile(*scenario)[0].calls("leaf", by="region_path")


@both_links
def test_nested_regions_label_calls(lab, link):
    lab.build(PROGRAM, *link)
    profile, _ = lab.full_profile("nested")
    assert profile.calls("leaf", by="region") == {None: 3, "outer": 77, "inner": 1100}
    assert profile.calls("leaf", by="region_path") == {
        None: 3,
        "outer": 70,
        "outer/inner": 100,
        "outer/outer": 7,
        "inner": 1000,
    }
    assert lab.calls("leaf") == [1180]


def test_nested_regions_label_time(sampled):
    sampled.build(PROGRAM)
    profile, _ = sampled.full_profile("timed")
    expected = {None: about(0.05), "parse": about(0.1), "parse/lex": about(0.15)}
    assert profile.seconds(by="region_path") == expected


def test_unbalanced_end_is_harmless(lab):
    assert calls_by_path(lab, "unbalanced") == {None: 3, "closed": 10, "left open": 100}


def test_regions_belong_to_their_thread(lab):
    assert calls_by_path(lab, "per_thread") == {None: 3, "worker": 30, "main": 100}


@pytest.mark.parametrize(
    "names, path",
    [
        (["GET /index", "C:\\temp"], "GET \\/index/C:\\\\temp"),
        (['</script>"', "größe\n%s"], '<\\/script>"/größe\n%s'),
        (["a" * 200, "b" * 200], "a" * 200 + "/" + "b" * 200),
    ],
    ids=["separators", "markup", "long"],
)
def test_names_are_copied_and_stay_text(lab, names, path):
    lab.build(PROGRAM)
    profile, _ = lab.full_profile("named_by_arguments", *names)
    assert profile.calls("leaf", by="region") == dict.fromkeys(names, 1)
    assert profile.calls("leaf", by="region_path")[path] == 1


def test_many_names(lab):
    assert calls_by_path(lab, "many_names") == {f"request {i}": i % 7 + 1 for i in range(1, 2001)}


def test_very_deep_nesting_unwinds_in_step(lab):
    lab.build(PROGRAM)
    lab.play("very_deep", env={"GMON2_PROFILE": "full.pb"})
    by_path = PprofFile(lab.dir / "full.pb").calls("leaf", by="region_path")
    assert (by_path["r"], by_path[None], sum(by_path.values())) == (10, 100, 111)


def test_forked_child_stays_in_the_open_region(lab):
    lab.build(PROGRAM)
    parent, output = lab.full_profile("across_fork")
    child = PprofFile(lab.dir / f"full.pb.{output.strip()}")
    assert parent.calls("leaf", by="region") == {"server": 1}
    assert child.calls("leaf", by="region") == {"server": 10, None: 100}


def test_regions_outlast_reset_and_moncontrol(lab):
    assert calls_by_path(lab, "across_reset_and_pause") == {
        "kept": 10,
        "kept/begun while off": 1000,
    }


def test_regions_change_nothing_without_the_full_profile(lab):
    lab.build(PROGRAM)
    assert lab.play("nested").stderr == ""
    assert lab.written() == {"gmon.out"}
    assert lab.calls("leaf") == [1180]


def test_regions_do_not_start_profiling(lab):
    lab.build(PROGRAM, pg=False)
    assert lab.play("nested").stderr == ""
    assert lab.written() == set()
