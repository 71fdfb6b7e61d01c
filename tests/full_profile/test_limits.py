"""What a program can make without end has a limit: the profile gets coarser, and stays true."""

import shutil
from collections import Counter

import pytest
from support.command import gmon2
from support.pprof_reader import PprofFile
from support.tolerance import about

PROGRAM = "full_profile/limits.c"
OTHER = "[other]"
FAST = {"GMON2_RATE": "10000"}
UNSAMPLED = {"GMON2_SAMPLER": "off"}


@pytest.fixture
def maker(lab):
    lab.build(PROGRAM)
    return lab


@pytest.fixture
def loader(maker):
    maker.build_plugin("first.so", "first_leaf")
    maker.build_plugin("second.so", "other_leaf")
    return maker


def kib(output):
    return [int(line) for line in output.split()]


def limits_in(profile):
    prefix = "processes past the limit on "
    return [name.removeprefix(prefix) for name in profile.summary if name.startswith(prefix)]


def assert_one_message(stderr, limit):
    (line,) = stderr.splitlines()
    assert line.startswith(f"libgmon2: the limit on {limit} was reached: ")


def past_limit(lab, limit, *scenario):
    """Gives the full profile and the program's memory figures."""
    result = lab.play(*scenario, env={"GMON2_PROFILE": "full.pb", **UNSAMPLED})
    assert_one_message(result.stderr, limit)
    profile = PprofFile(lab.dir / "full.pb")
    assert limit in limits_in(profile)
    assert profile.summary["calls not recorded"] == "0"
    assert int(profile.summary["calls"]) == sum(sample.calls for sample in profile.samples)
    return profile, kib(result.stdout)


def time_in_modules(profile):
    seconds = Counter()
    for sample in profile.samples:
        for path in {each.mapping.path for each in sample.stack if each.mapping}:
            seconds[path.rpartition("/")[2]] += sample.time / 1e9
    return seconds


def test_reset_gives_back_the_stacks_of_any_thread(maker):
    maker.use_sampler("perf")
    profile, output = maker.full_profile("resets_stacks_of_an_idle_thread", env=FAST)
    before, full, after = kib(output)
    assert full - before > 800
    assert after - before < (full - before) / 2
    assert {sample.labels["thread_id"] for sample in profile.samples} == {
        profile.samples[0].labels["pid"]
    }
    assert limits_in(profile) == []


def test_reset_may_meet_a_sample(maker):
    profile, _ = maker.full_profile("resets_while_others_are_sampled", env=FAST)
    stacks = [profile.names(sample) for sample in profile.samples if sample.time]
    assert any(stack.count("descend") == 101 for stack in stacks)
    assert not any("wander_until_told" in stack for stack in stacks)


def test_stacks_of_ended_threads_stay_whole_and_keep_their_labels(maker):
    profile, _ = maker.full_profile("threads_wander_in_turn")
    assert profile.seconds("descend", by="region") == {f"request {i}": about(0.1) for i in range(4)}
    assert len(profile.seconds("descend", by="thread_id")) == 4
    stacks = [profile.names(sample) for sample in profile.samples if sample.time]
    assert all("wander" in stack for stack in stacks if "descend" in stack)


def test_a_thread_and_region_for_each_request(maker):
    profile, output = maker.full_profile("thread_for_each_request", 5000, env=UNSAMPLED)
    assert profile.calls("leaf", by="region") == {f"request {i}": 1 for i in range(5000)}
    assert limits_in(profile) == ["ended threads"]
    before, after = kib(output)
    # Were each request's ledger kept in the thread as well as in the archive, it would be 2 KiB.
    assert after - before < 5000 * 1.5


def test_reset_gives_back_the_ended_threads(maker):
    profile, output = maker.full_profile("thread_for_each_request", 3000, "reset", env=UNSAMPLED)
    before, full, after = kib(output)
    assert after - before < (full - before) / 2
    assert profile.calls("leaf", by="region") == {"request 0": 1}
    assert None not in profile.calls("leaf", by="thread_id")
    assert limits_in(profile) == []


def test_region_paths(maker):
    profile, (at_limit, later) = past_limit(maker, "region paths", "region_for_each_request")
    assert profile.calls("leaf", by="region_path") == {
        **{f"server/request {i}": 1 for i in range(49999)},
        "server/request 0": 2,
        f"server/{OTHER}": 150000 - 49999 + 1,
        "server": 1,
        OTHER: 1,
        None: 1,
    }
    assert later - at_limit < 512
    assert maker.calls("leaf") == [150005]


def test_pairs_of_thread_and_region(maker):
    limit = "pairs of thread and region"
    profile, (at_limit, later) = past_limit(maker, limit, "every_thread_in_every_region")
    expected = {f"request {i}": 40 for i in range(0, 5000, 100)}
    assert profile.calls("leaf", by="region") == {**expected, OTHER: 20 * 50}
    assert set(profile.calls("leaf", by="thread_id").values()) == {50}
    assert later - at_limit < 2048


def test_thread_names(maker):
    profile, _ = past_limit(maker, "thread names", "name_for_each_thread")
    by_name = profile.calls("leaf", by="thread_name")
    # The program's own name is the first.
    assert by_name == {**{f"worker {i}": 1 for i in range(9999)}, OTHER: 501}


def test_a_report_names_the_limits_of_all_processes(maker):
    maker.full_profile("thread_for_each_request", 1100, env=UNSAMPLED)
    shutil.copy(maker.dir / "full.pb", maker.dir / "copy.pb")
    report = gmon2(maker, "report", "full.pb", "copy.pb").stdout
    assert "  processes past the limit on ended threads: 2\n" in report


def test_arcs_from_generated_code(maker):
    result = maker.play("generated_code_calls", env=UNSAMPLED)
    assert_one_message(result.stderr, "arcs")
    at_limit, later = kib(result.stdout)
    assert later - at_limit < 512
    assert maker.gprof().callers["leaf"] == {"_start": 4000000, "generated_code_calls": 7}


def test_unloaded_libraries(loader):
    result = loader.play("library_for_each_request", "first.so", env={"GMON2_PROFILE": "full.pb"})
    assert_one_message(result.stderr, "libraries")
    profile = PprofFile(loader.dir / "full.pb")
    assert limits_in(profile) == ["libraries"]
    calls = Counter()
    for sample in profile.samples:
        callee = sample.stack[0]
        calls[callee.mapping.path.rpartition("/")[2] if callee.mapping else callee.function] += sample.calls
    each = calls["plugin0.so"]
    assert each == 8
    assert [calls[f"plugin{i}.so"] for i in range(4100)] == [each] * 4000 + [0] * 100
    assert calls[OTHER] == 100 * each
    assert calls["second.so"] == 1000 + each - 1


def test_libraries_with_nothing_recorded_do_not_count(loader):
    loader.build_plugin("plain.so", pg=False)
    profile, _ = loader.full_profile("library_for_each_request", "plain.so", env=UNSAMPLED)
    assert len(profile.mappings) < 10
    assert profile.calls("other_leaf") == 1000


def test_libraries_at_one_address_are_told_apart_in_closed_regions(loader):
    profile, _ = loader.full_profile("libraries_take_turns_in_regions")
    expected = {"request 0": 100, "request 1": 100, "request 2": 100, "left open": 30}
    assert profile.calls("first_leaf", by="region") == expected
    assert profile.calls("other_leaf", by="region") == expected


def test_libraries_at_one_address_are_told_apart_without_the_full_profile(loader):
    loader.play("libraries_take_turns_in_regions")
    for library, leaf in [("first.so", "first_leaf"), ("second.so", "other_leaf")]:
        (file,) = [name for name in loader.written() if library in name]
        assert loader.calls(leaf, exe=library, files=[file]) == [330]


def test_threads_that_each_unload_a_library(loader):
    profile, output = loader.full_profile("library_for_each_thread", env=UNSAMPLED)
    early, late = kib(output)
    assert late - early < 512
    assert profile.calls("first_leaf") == 30000


def test_stacks_in_libraries_that_return_to_one_address(loader):
    profile, _ = loader.full_profile("libraries_spin_in_turn")
    seconds = time_in_modules(profile)
    assert (seconds["first.so"], seconds["second.so"]) == (about(0.1), about(0.2))
