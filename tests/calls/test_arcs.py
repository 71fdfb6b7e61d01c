"""Exact arcs: their addresses, their callers and their counts."""

import re
from collections import Counter

import pytest
from support.marks import x86_64_only

ALL_ARCS = 256 * 256


@pytest.fixture
def arcs(lab):
    lab.build("calls/arcs.c", "-Wl,-z,now")
    return lab


def test_tables_grow_without_a_limit(arcs):
    profile = arcs.profile("every_arc")
    assert profile.calls_starting_with("target_") == 3 * ALL_ARCS
    counts = Counter()
    for arc in arcs.gmon().arcs:
        counts[arc.caller, arc.callee] += arc.count
    assert Counter(counts.values())[3] == ALL_ARCS


@x86_64_only
def test_arcs_hold_exact_return_addresses(arcs):
    arcs.profile("two_sites")
    code = arcs.run("objdump", "--disassemble=two_sites", "--no-show-raw-insn", "prog").stdout
    first, second = (int(after, 16) for after in re.findall(r"call .*<leaf>\n +(\w+):", code))
    counts = {arc.caller: arc.count for arc in arcs.gmon().arcs}
    assert (counts[first], counts[second]) == (300, 500)


def test_more_calls_on_one_arc_than_32_bits_hold(lab):
    """A static link has the cheapest calls."""
    lab.build("calls/arcs.c", "-O2", "-static", "-fno-pie", "-falign-functions=64")
    profile = lab.use_sampler("off").profile("past_32_bits", timeout=900)
    assert profile.calls["leaf"] == 2**32 + 12345


def test_deep_recursion(arcs):
    assert arcs.profile("recursion").callers["descend"] == {"recursion": 1, "descend": 20000}


def test_calls_from_outside_come_from_the_entry_point(arcs):
    profile = arcs.profile("called_from_outside")
    assert profile.callers["by_letter"] == {"_start": int(profile.stdout)}
    assert profile.callers["on_signal"] == {"_start": 17}
    assert profile.callers["main"] == {"_start": 1}


def test_callbacks_and_handlers_in_a_static_program(lab):
    lab.build("calls/arcs.c", "-static")
    profile = lab.profile("called_from_outside")
    assert profile.calls["by_letter"] == int(profile.stdout)
    assert profile.calls["on_signal"] == 17


@pytest.mark.parametrize("layout", ["-pie", "-static"])
def test_call_at_the_very_end_of_a_function_keeps_its_caller(lab, layout):
    lab.build("calls/last_instruction.c", "-fno-toplevel-reorder", "-falign-functions=1", layout)
    profile = lab.profile()
    assert profile.callers["give_up"] == {"ends_in_call": 1}
    assert profile.callers["next_door"] == {"main": 1}


@pytest.mark.parametrize("scenario", ["on_small_fiber", "on_smallest_thread"])
def test_table_grows_on_a_small_stack(arcs, scenario):
    assert arcs.profile(scenario).calls_starting_with("target_") == 64 * 256


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now", "-static", "-static-pie"])
def test_resolvers_and_constructors(lab, flags):
    lab.build("calls/before_main.c", flags)
    profile = lab.profile()
    assert (profile.calls["implementation"], profile.calls["in_constructor"]) == (400, 70)


@pytest.mark.parametrize("layout", ["-pie", "-static"])
def test_program_with_a_profiled_malloc(lab, layout):
    lab.build("calls/own_malloc.c", "-fno-builtin", layout)
    profile = lab.profile()
    assert profile.callers["malloc"]["allocate"] == profile.callers["free"]["allocate"] == 1000
    assert profile.calls_starting_with("target_") == 2 * 32 * 256


def test_handlers_that_interrupt_hooks_lose_no_call(lab):
    lab.build("calls/signal_storm.c")
    profile = lab.profile("handlers_that_call")
    assert profile.calls["make_calls"] == 1000
    assert profile.calls_starting_with("target_") == int(profile.stdout)


def test_counting_goes_on_after_handlers_jump_out_of_hooks(lab):
    lab.build("calls/signal_storm.c")
    profile = lab.profile("handlers_that_jump")
    assert (profile.calls["jump_out"], profile.calls["afterwards"]) == (1000, 2 * 256)


@pytest.mark.parametrize("limit, leaf_calls", [("lifted", 101_000), ("kept", 1000)])
def test_out_of_memory_says_how_many_calls_were_lost(arcs, limit, leaf_calls):
    profile = arcs.profile("out_of_memory", limit, messages=1)
    lost = ALL_ARCS + leaf_calls - profile.calls_starting_with("target_") - profile.calls["leaf"]
    assert profile.messages == [f"libgmon2: out of memory: {lost} calls were not recorded"]
    assert int(profile.summary["calls not recorded"]) == lost > 0
    assert profile.calls["leaf"] > 0.95 * leaf_calls, "counting resumes once there is memory"
