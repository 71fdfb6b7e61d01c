"""GMON2_EVENT: histograms of something other than time."""

import errno

import pytest
from support.lab import UNPROFILED
from support.tolerance import about

# The kernel's numbers for them.
HARDWARE_EVENTS = {"cycles": 0, "instructions": 1, "cache-misses": 3, "branch-misses": 5}


def check_time_instead(lab, event, **options):
    profile = lab.profile("second_thread", env={"GMON2_EVENT": event}, messages=1, **options)
    assert profile.messages[0].startswith("libgmon2: ") and event in profile.messages[0]
    assert {histogram.unit for histogram in lab.gmon().histograms} == {"seconds"}
    assert profile.seconds["busy"] == about(0.15)


@pytest.mark.parametrize(
    "anyone, spelling", [("root", "page-faults"), ("user", " Page-Faults\n")], indirect=["anyone"]
)
def test_page_faults(anyone, spelling):
    anyone.require_perf()
    anyone.build("time/shares.c")
    profile = anyone.profile("page_faults", env={"GMON2_EVENT": spelling})
    assert profile.summary["sampler"] == "perf"
    assert " page-faults." in profile.report.text.splitlines()[2]
    assert profile.seconds["many_faults"] == pytest.approx(15000, rel=0.05)
    assert profile.seconds["few_faults"] == pytest.approx(5000, rel=0.05)
    assert profile.report.percent["busy"] < 1


@pytest.mark.parametrize("event", HARDWARE_EVENTS)
def test_hardware_event_is_counted_or_replaced_by_time(lab, event):
    lab.require_perf()
    lab.build("time/shares.c")
    if lab.play(HARDWARE_EVENTS[event], exe="./perf_probe", status=None).returncode != 0:
        check_time_instead(lab, event)
        return
    profile = lab.profile("second_thread", env={"GMON2_EVENT": event})
    assert all(event[:5] in histogram.unit for histogram in lab.gmon().histograms)
    if event in ("cycles", "instructions"):
        assert profile.report.percent["busy"] > 80


def test_event_is_replaced_by_time_where_perf_is_not_allowed(lab):
    lab.build("time/shares.c")
    seccomp = lab.build("time/seccomp.c", out="seccomp", **UNPROFILED)
    check_time_instead(lab, "page-faults", wrapper=[seccomp, errno.EACCES])
