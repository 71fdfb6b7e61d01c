"""Time in the program's own code goes to the function and the thread that used it."""

import contextlib
import os
import statistics
from collections import Counter

import pytest
from support.tolerance import COUNTLESS, TRACE, about


def test_threads_side_by_side(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("side_by_side")
    assert profile.seconds["busy"] == about(0.15)
    assert profile.seconds["twice_as_busy"] == about(0.3)
    assert profile.summary[f"threads sampled by {sampled.sampler}"] == "2"


@pytest.mark.parametrize("scenario", ["unseen_thread", "c11_thread", "thread_alive_at_exit"])
def test_every_kind_of_thread_is_sampled(sampled, scenario):
    sampled.build("time/shares.c")
    profile = sampled.profile(scenario)
    assert profile.seconds["busy"] == about(0.15)


def test_sleep_costs_nothing(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("sleep_then_work")
    assert profile.seconds["sleeps"] <= TRACE
    assert profile.seconds["busy"] == about(0.15)


def test_regions_shorter_than_a_tick(sampled_as_anyone):
    sampled_as_anyone.build("time/shares.c")
    profile = sampled_as_anyone.profile("short_regions")
    assert profile.calls["in_region"] == 250
    assert profile.seconds["in_region"] == about(250 * 0.0015, pieces=250)
    assert (profile.calls["between_regions"], profile.seconds["between_regions"]) == (0, 0)


def test_threads_shorter_than_a_period(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("short_threads")
    assert profile.seconds["brief"] == about(float(profile.stdout), pieces=COUNTLESS)


def test_thousands_of_threads_of_1_ms_add_up(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("thousands_of_threads")
    assert profile.calls["one_millisecond"] == 2000
    assert profile.seconds["one_millisecond"] == pytest.approx(float(profile.stdout), rel=0.1)
    recorded = sampled.gmon().seconds + profile.cpu("profiler")
    assert recorded == pytest.approx(profile.cpu_seconds, rel=0.1)


def test_threads_on_a_crowded_core_get_their_true_time(sampled):
    """There a thread meets far more or fewer ticks than its share."""
    sampled.build("time/shares.c")
    sampled.build("time/shares.c", out="rival", pg=False)
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    with contextlib.ExitStack() as crowd:
        for _ in range(3):
            crowd.enter_context(
                sampled.in_background("crowds_the_core", exe="./rival", wrapper=one_core)
            )
        profile = sampled.profile("side_by_side", wrapper=one_core)
    assert profile.seconds["busy"] == about(0.15)
    assert profile.seconds["twice_as_busy"] == about(0.3)


def test_time_spread_thinner_than_the_files_unit_adds_up(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("thinly_spread", env={"GMON2_CLASSIC": "1"}, ours=False)
    assert profile.seconds["wide"] + profile.cpu("profiler") == about(0.15)


def test_thread_that_is_switched_off_gets_no_time(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("one_thread_off")
    assert profile.seconds["busy"] == about(0.15)
    assert profile.seconds["unrecorded"] == 0
    assert profile.cpu("switched off") == about(0.1)


def test_perf_resolves_a_run_of_20_ms(lab):
    """A run has 200 samples."""
    lab.use_sampler("perf").build("time/shares.c")
    runs = [lab.profile("twenty_ms", env={"GMON2_RATE": "10000"}) for _ in range(15)]
    for name, share in ("sixty", 60), ("thirty", 30), ("ten", 10):
        median = statistics.median(run.report.percent[name] for run in runs)
        assert median == pytest.approx(share, abs=3)


def test_at_a_raised_rate_a_tick_in_the_kernel_adds_no_time_that_was_not_used(lab):
    lab.use_sampler("perf").build("time/shares.c")
    kernel_seconds = 0
    for _ in range(25):
        profile = lab.profile("brief_system_calls", env={"GMON2_RATE": "10000"})
        assert lab.gmon().seconds < profile.cpu("total") + 0.001
        kernel_seconds += profile.cpu("kernel")
    assert kernel_seconds > 0


def test_perf_does_not_fall_into_step_with_a_paced_loop(lab):
    """In step, the share is 0% or 100%. For 600 random samples, five deviations are 9.4 points."""
    lab.use_sampler("perf").build("time/shares.c")
    profile = lab.profile("paced_by_the_clock")
    assert profile.report.percent["early_in_each_ms"] == pytest.approx(30, abs=10)


def test_more_samples_in_one_bin_than_16_bits_hold(sampled):
    sampled.build("time/one_instruction.c")
    profile = sampled.profile(env={"GMON2_RATE": "20000"})
    samples = Counter()
    for histogram in sampled.gmon().histograms:
        samples.update({histogram.low + 2 * i: n for i, n in enumerate(histogram.bins) if n})
    assert profile.seconds["stuck"] + profile.cpu("profiler") == about(3.6)
    assert max(samples.values()) > 65535
