"""The full profile holds what docs/full-profile.md says."""

import re
from pathlib import Path

import pytest
from support.paths import ROOT
from support.pprof_reader import Module, PprofFile
from support.tolerance import about

PROGRAM = "full_profile/stacks.c"


def time_stacks(profile, function):
    stacks = [profile.names(sample) for sample in profile.samples if sample.time]
    return [stack for stack in stacks if function in stack]


@pytest.mark.parametrize("env, period", [({}, 1000000), ({"GMON2_RATE": "250"}, 4000000)])
def test_types_and_period(lab, env, period):
    lab.build(PROGRAM)
    profile, _ = lab.full_profile("cheap_and_costly", env=env)
    assert profile.sample_types == [("cpu", "nanoseconds"), ("calls", "count")]
    assert profile.default_type == "cpu"
    assert (profile.period_type, profile.period) == (("cpu", "nanoseconds"), period)
    assert profile.seconds() == about(0.12)


def test_other_event_is_named_and_counted(lab):
    lab.build(PROGRAM)
    env = {"GMON2_PROFILE": "full.pb", "GMON2_EVENT": "page-faults"}
    if errors := lab.play("touches_pages", env=env).stderr:
        assert "page-faults" in errors
        pytest.skip(errors)
    profile = PprofFile(lab.dir / "full.pb")
    assert profile.sample_types == [("page-faults", "count"), ("calls", "count")]
    assert profile.default_type == "page-faults"
    assert sum(sample.time for sample in profile.samples) == pytest.approx(20000, rel=0.1)


@pytest.mark.parametrize(
    "cc, flags",
    [
        ("gcc", ["-O2"]),
        ("gcc", ["-O0", "-no-pie"]),
        ("gcc", ["-static", "-Wl,--eh-frame-hdr"]),
        ("clang", ["-O2", "-fuse-ld=lld", "-Wl,--build-id"]),
    ],
    ids=str,
)
def test_true_stacks_and_exact_calls(lab, cc, flags):
    program = lab.build(PROGRAM, "-fno-optimize-sibling-calls", *flags, cc=cc)
    profile, _ = lab.full_profile("cheap_and_costly")
    assert profile.mappings[0].path == str(program)
    assert profile.mappings[0].build_id == Module(program).build_id
    assert profile.calls("leaf", by="caller") == {"cheap_and_costly": 1000}
    assert profile.calls("work", by="caller") == {"cheap": 1, "costly": 1}
    assert profile.seconds("costly") == about(0.12)
    assert profile.seconds("cheap") < 0.011
    for stack in time_stacks(profile, "work"):
        assert stack[stack.index("work") :][2:4] == ["cheap_and_costly", "main"]
        assert stack[-1] == "_start"
    assert lab.gprof().calls["leaf"] == 1000


def test_stacks_and_callers_run_through_libc(sampled):
    sampled.build(PROGRAM)
    profile, output = sampled.full_profile("sorts")
    assert profile.calls("compare", by="caller") == {"libc.so.6": int(output)}
    in_libc = time_stacks(profile, "libc.so.6")
    assert any(stack[0] == "libc.so.6" and "sorts" in stack for stack in in_libc)
    innermost = [sample.stack[0].mapping for sample in profile.samples if sample.time]
    assert not any("libgmon2" in mapping.path for mapping in innermost if mapping)


def test_program_without_pg_has_stacks_and_no_calls(lab):
    lab.build(PROGRAM, pg=False)
    profile, _ = lab.full_profile("cheap_and_costly", env={"GMON2_START": "always"})
    assert profile.seconds("costly") == about(0.12)
    assert not any(sample.calls for sample in profile.samples)


def test_unloaded_libraries_keep_their_mappings_and_calls(host):
    profile, _ = host.full_profile("takes_turns", "./first.so", "./second.so", "./first.so")
    assert (profile.calls("first_leaf"), profile.calls("other_leaf")) == (400, 200)
    assert profile.calls("plugin_call", by="caller") == {"call_plugin": 3}
    files = [mapping for mapping in profile.mappings if "vdso" not in mapping.path]
    assert {"prog", "first.so", "second.so", "libc.so.6"} <= {Path(m.path).name for m in files}
    for mapping in files:
        assert mapping.path.startswith("/")
        assert mapping.build_id == Module(mapping.path).build_id


def test_time_goes_to_the_library_that_was_loaded_then(host):
    profile, _ = host.full_profile("spins_in_turn")
    for name, seconds in ("first.so", 0.08), ("second.so", 0.16):
        inside = [
            sample.time
            for sample in profile.samples
            if any(frame.mapping and frame.mapping.path.endswith(name) for frame in sample.stack)
        ]
        assert sum(inside) / 1e9 == about(seconds)


def test_path_of_a_library_is_right_after_chdir(host):
    profile, _ = host.full_profile(
        "changes_directory", env={"GMON2_PROFILE": f"{host.dir}/full.pb"}
    )
    assert profile.calls("first_leaf") == 1000


def test_deep_stack_within_the_limit_is_whole(lab):
    lab.build(PROGRAM)
    stacks = time_stacks(lab.full_profile("recurses", 115)[0], "work")
    assert {(stack.count("descend"), stack[-1]) for stack in stacks} == {(115, "_start")}


@pytest.mark.parametrize("depth", [300, 1000, 20_000])
def test_stack_past_the_limit_keeps_both_ends(lab, depth):
    lab.build(PROGRAM)
    profile, _ = lab.full_profile("recurses", depth)
    assert profile.seconds("work") == about(0.05)
    assert profile.calls("descend") == depth
    for stack in time_stacks(profile, "work"):
        assert stack[-1] == "_start"
        assert "main" in stack
        assert stack.count("descend") <= 3


def test_threads_are_labelled(sampled):
    sampled.build(PROGRAM)
    profile, output = sampled.full_profile("named_threads")
    ids = {name: int(number) for name, number in map(str.split, output.splitlines())}
    assert profile.calls("leaf", by="thread_name") == {name: 100 * len(name) for name in ids}
    assert profile.calls("leaf", by="thread_id") == {ids[name]: 100 * len(name) for name in ids}
    assert profile.seconds("work", by="thread_name") == {n: about(0.02 * len(n)) for n in ids}
    assert {sample.labels["pid"] for sample in profile.samples} == {ids["top"]}
    assert not any("region" in sample.labels for sample in profile.samples)
    assert profile.summary["threads"] == "3"


def test_only_the_first_thousand_threads_to_end_keep_their_ids(lab):
    lab.build(PROGRAM)
    profile, _ = lab.use_sampler("timer").full_profile("many_threads")
    assert profile.calls("leaf", by="thread_name") == {"brief": 1200}
    # The very last ones have not yet handed their memory on.
    assert 190 <= profile.calls("leaf", by="thread_id")[None] <= 200
    assert profile.calls("brief_worker", by="caller") == {"many_threads": 1200}


def test_comments_are_the_verbose_summary(lab):
    lab.build(PROGRAM)
    env = {"GMON2_PROFILE": "full.pb", "GMON2_VERBOSE": "1"}
    printed = lab.use_sampler("timer").play("cheap_and_costly", env=env).stderr
    profile = PprofFile(lab.dir / "full.pb")
    summary = profile.summary
    documented = re.findall(r"^    ([a-z ]+): ", (ROOT / "docs/full-profile.md").read_text(), re.M)
    assert [name for name in summary if name != "not patched because"] == list(dict.fromkeys(documented))
    assert set(summary) == set(re.findall(r"^libgmon2: ([a-z ]+): ", printed, re.M))
    assert int(summary["calls"]) == sum(sample.calls for sample in profile.samples) == 1006
    assert (summary["sampler"], summary["rate"]) == ("timer", "1000 Hz")
    assert float(summary["cpu own code"].removesuffix(" s")) == about(0.12)


@pytest.mark.parametrize("scenario", ["repeats_one_deep_stack", "repeats_one_region"])
def test_memory_does_not_grow_with_run_time(lab, scenario):
    """Kept one by one, the samples or the regions would take megabytes."""
    lab.build(PROGRAM)
    profile, output = lab.full_profile(scenario, env={"GMON2_RATE": "10000"})
    early_kib, late_kib = map(int, output.split())
    assert late_kib - early_kib < 512
    assert 0 < len(profile.samples) < 200
