"""Every call of every thread, however the thread begins and ends."""

import pytest


@pytest.fixture(params=["dynamic", "static"])
def threads(request, lab):
    lab.build("calls/threads.c", *(["-static", "-DSTATIC"] if request.param == "static" else []))
    return lab


def test_threads_side_by_side_lose_no_call(threads):
    profile = threads.profile("side_by_side")
    assert profile.callers["leaf"] == {"races": 6 * 3_000_000}
    assert profile.summary["threads"] == "7"


def test_thousands_of_threads_come_and_go(threads):
    profile = threads.profile("churn")
    assert profile.calls["leaf"] == 2000 * 1000
    assert profile.callers["returns"] == {"churn": 2000}
    assert profile.summary["threads"] == "2001"


@pytest.mark.parametrize(
    "scenario",
    [
        "returning",
        "exiting",
        "cancelled",
        "cancelled_in_mid_call",
        "in_key_destructors",
        "running_at_exit",
        "calling_exit",
        "c11_thread",
        "timer_notification",
        "after_failed_creation",
    ],
)
def test_counts_survive(threads, scenario):
    assert threads.profile(scenario).calls["leaf"] == 1000


@pytest.mark.parametrize(
    "creator, routine", [("returning", "returns"), ("c11_thread", "c11_routine")]
)
def test_start_routine_is_called_from_where_the_thread_was_created(threads, creator, routine):
    assert threads.profile(creator).callers[routine] == {creator: 1}


def test_threads_that_bypass_the_interposers(lab):
    lab.build("calls/threads.c")
    profile = lab.profile("unseen_churn")
    assert profile.calls["leaf"] == 200 * 1000
    assert profile.callers["returns"] == {"_start": 200}


@pytest.mark.parametrize("layout", ["-pie", "-static"])
def test_openmp_workers(lab, layout):
    lab.build("calls/openmp.c", "-fopenmp", layout)
    profile = lab.profile(env={"OMP_WAIT_POLICY": "passive"})
    assert profile.calls["leaf"] == 3 * 100_000
    assert profile.summary["threads"] == "3"
