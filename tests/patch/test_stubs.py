"""Hot calls count in stubs, and nothing else changes."""

import re
import resource
import signal
from pathlib import Path

import pytest
from support.marks import x86_64_only
from support.paths import LIBDIR, PROGRAMS, SHARED_LIBRARY
from support.workspace import LINK_GMON2

pytestmark = x86_64_only

HOT = 300000
LEAVES = {"direct_leaf": "call_direct", "pointer_leaf": "call_pointer", "tail_leaf": "call_tail"}
PLUGIN = {"exe": "leaf.so", "files": ["leaf.so.gmon.out"]}
BUILDS = {
    "O0": ("gcc", "-O0"),
    "O2": ("gcc", "-O2"),
    "fentry": ("gcc", "-O2", "-mfentry"),
    "no PIE": ("gcc", "-O2", "-fno-pie", "-no-pie"),
    "no PLT": ("gcc", "-O2", "-fno-plt"),
    "CET": ("gcc", "-O2", "-fcf-protection", "-Wl,-z,ibtplt"),
    "static": ("gcc", "-O2", "-static"),
    "static PIE": ("gcc", "-O2", "-static-pie"),
    "clang": ("clang", "-O2"),
    "clang fentry": ("clang", "-O2", "-mfentry"),
}


def build_leaf(lab, out, *flags, **options):
    lab.build("patch/leaf.c", "-shared", "-fPIC", *flags, out=out, libs=[], **options)


def build(lab, kind="O2", source="patch/stubs.c", more=(), libs=LINK_GMON2):
    cc, *flags = BUILDS[kind]
    flags += ["-fno-omit-frame-pointer", *more]
    if source.endswith(".cpp"):
        cc = {"gcc": "g++", "clang": "clang++"}[cc]
    if kind.startswith("static"):
        leaf = ["-xc", PROGRAMS / "patch/leaf.c", "-xnone"]
        return lab.build(source, *flags, *leaf, cc=cc, libs=[f"-L{LIBDIR}", "-lgmon2"])
    build_leaf(lab, "leaf.so", *[flag for flag in flags if "pie" not in flag], cc=BUILDS[kind][0])
    return lab.build(source, *flags, cc=cc, libs=["./leaf.so", *libs])


def hot_profile(lab, scenario, calls, **options):
    """Asserts that sites were patched, and that each leaf has that many calls from its caller."""
    profile = lab.profile(scenario, **options)
    assert int(profile.summary["sites patched"]) >= 4, profile.summary
    assert {leaf: profile.callers[leaf] for leaf in LEAVES} == {
        leaf: {caller: calls} for leaf, caller in LEAVES.items()
    }
    return profile


def arcs_of(lab):
    return sorted(lab.gmon().arcs)


@pytest.mark.parametrize("kind", BUILDS)
def test_each_kind_of_call_gets_shorter(lab, kind):
    build(lab, kind)
    by_hook = lab.profile("counts_instructions", env={"GMON2_PATCH": "off"})
    assert by_hook.summary["sites patched"] == "0"
    arcs_by_hook = arcs_of(lab)
    by_stub = hot_profile(lab, "counts_instructions", HOT + 2)
    assert arcs_of(lab) == arcs_by_hook
    if not kind.startswith("static"):
        assert lab.calls("plugin_leaf", **PLUGIN) == [HOT + 2]
    for before, after in zip(by_hook.stdout.split(), by_stub.stdout.split(), strict=True):
        assert int(after) <= int(before) - 7, (by_hook.stdout, by_stub.stdout)


def test_a_preloaded_runtime_patches_too(lab):
    build(lab, libs=[])
    hot_profile(lab, "counts_instructions", HOT + 2, env={"LD_PRELOAD": str(SHARED_LIBRARY)})


def test_a_short_run_is_left_alone(lab):
    build(lab)
    profile = lab.profile("ends_soon")
    summary = profile.summary
    if profile.cpu("total") > 0.011:
        pytest.skip("this machine is too slow for a short run")
    assert summary["sites patched"] == "0"
    assert summary["not patched because"] == "no call that can be patched was hot"


def test_switches_stop_and_start_stubs(lab):
    build(lab)
    hot_profile(lab, "switches", HOT + 2000)


def test_reset_forgets_what_stubs_counted(lab):
    build(lab)
    hot_profile(lab, "resets", 7000)


def test_stubs_count_in_the_current_region(lab):
    build(lab)
    profile, _ = lab.full_profile("enters_regions")
    assert int(profile.summary["sites patched"]) >= 4
    expected = {None: HOT + 1800, **{f"region {number}": 2100 for number in range(600)}}
    for leaf in *LEAVES, "plugin_leaf":
        assert profile.calls(leaf, by="region") == expected


def test_a_forked_child_counts_from_zero(lab):
    build(lab)
    hot_profile(lab, "forks", HOT + 5000)


def test_a_listener_hears_every_call_of_a_running_thread(lab):
    build(lab)
    assert int(hot_profile(lab, "listens_to_another_thread", HOT + 10000).stdout) == 8 * 5000


def test_callers_beyond_a_chain_of_stubs_are_counted(lab):
    build(lab)
    assert lab.profile("has_many_callers").summary["sites patched"] == "8"
    assert [arc.count for arc in lab.gmon().arcs if arc.count > 1] == [HOT] * 20


def test_a_rewritten_got_entry_is_followed(lab):
    build(lab, more=["-Wl,-z,lazy"])
    assert hot_profile(lab, "rewrites_its_got", HOT + 1001).calls["replacement"] == 1000
    assert lab.calls("plugin_leaf", **PLUGIN) == [HOT + 1]


def test_code_that_the_program_made_is_left_alone(lab):
    build(lab)
    lab.profile("makes_code")
    assert [arc.count for arc in lab.gmon().arcs if arc.count > 1] == [HOT]


@pytest.mark.parametrize("patch", ["auto", "on"])
def test_libraries_come_and_go_while_they_are_patched(lab, patch):
    build(lab)
    build_leaf(lab, "first.so", "-DLEAF=first_leaf")
    build_leaf(lab, "second.so", "-DLEAF=other_leaf", "-O0")
    profile = lab.profile("reloads_libraries", env={"GMON2_PATCH": patch})
    assert int(profile.summary["sites patched"]) > 2
    for name, leaf in ("first", "first_leaf"), ("second", "other_leaf"):
        assert lab.calls(leaf, exe=f"{name}.so", files=[f"{name}.so.gmon.out"]) == [40 * 20000]


def test_patching_needs_little_stack(lab):
    build(lab)
    profile = lab.profile("has_little_stack")
    assert profile.calls["direct_leaf"] == 20001 and profile.summary["sites patched"] != "0"


@pytest.mark.parametrize("kind", ["O2", "fentry", "CET", "no PIE", "static", "static PIE", "clang"])
def test_backtrace_passes_every_instruction(lab, kind):
    build(lab, kind)
    assert int(hot_profile(lab, "takes_backtraces", HOT + 1).stdout) > 80


@pytest.mark.parametrize(
    "kind, more, way",
    [
        *((kind, [], way) for kind in ("O2", "static") for way in ("throws", "exits")),
        ("O2", ["-static-libgcc", "-static-libstdc++"], "throws"),
    ],
)
def test_unwinding_passes_every_instruction(lab, kind, more, way):
    build(lab, kind, "patch/unwinds.cpp", more)
    profile = lab.profile(way)
    assert int(profile.stdout) > 80 and int(profile.summary["sites patched"]) >= 4


def test_samples_in_stubs_have_whole_stacks(sampled):
    build(sampled)
    profile, _ = sampled.full_profile("spins")
    assert int(profile.summary["sites patched"]) >= 4
    stacks = [profile.names(sample) for sample in profile.samples if sample.time]
    assert not [stack for stack in stacks if None in stack or "[truncated]" in stack]
    for leaf, caller in LEAVES.items():
        assert {tuple(stack[1:3]) for stack in stacks if stack[0] == leaf} <= {(caller, "spins")}
    assert any(stack[0] in LEAVES for stack in stacks)


@pytest.mark.parametrize("step", [2, 8, 12])
def test_a_core_file_shows_the_function_behind_a_stub(lab, step):
    if re.search("[|/]", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("this machine sends core files elsewhere")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of core files is limited")
    build(lab)
    wrapper = ["prlimit", "--core=unlimited"]
    lab.play("dies_in_a_stub", step, wrapper=wrapper, status=-signal.SIGQUIT)
    (core,) = lab.dir.glob("core*")
    stack = lab.run("gdb", "-nx", "-batch", "-iex", "set auto-solib-add off", "-ex", "backtrace", "prog", core).stdout
    assert re.search(r"^#0 .*direct_leaf .*\n#1 .*call_direct .*\n#2 .*main", stack, re.M), stack


def test_a_program_outlives_the_slots_that_it_overwrites(lab):
    build(lab)
    result = lab.play("overwrites_the_slots")
    assert result.stdout == "survived" and "wrote over the profiler's memory" in result.stderr
