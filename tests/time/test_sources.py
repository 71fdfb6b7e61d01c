"""Which source runs, and what happens when the kernel refuses one."""

import errno

import pytest
from support.lab import UNPROFILED
from support.tolerance import TRACE, about

NO_TIMERS = ["prlimit", "--sigpending=0"]


@pytest.fixture
def shares(lab):
    lab.build("time/shares.c")
    return lab


def under_seccomp(lab, perf_error):
    return [lab.build("time/seccomp.c", out="seccomp", **UNPROFILED), perf_error]


def check_source(lab, source, **options):
    profile = lab.profile("second_thread", **options)
    assert profile.summary["sampler"] == source
    assert profile.summary[f"threads sampled by {source}"] == "2"
    assert profile.seconds["busy"] == about(0.15)


def test_auto_prefers_perf(anyone):
    anyone.require_perf()
    anyone.build("time/shares.c")
    check_source(anyone, "perf")


@pytest.mark.parametrize("error", ["EACCES", "EPERM", "ENOSYS", "EMFILE"])
def test_timer_takes_over_in_silence_when_perf_is_refused(shares, error):
    wrapper = under_seccomp(shares, getattr(errno, error))
    check_source(shares, "timer", wrapper=wrapper, env={"GMON2_SAMPLER": "perf"})


def test_auto_falls_back_when_perf_is_refused(shares):
    shares.require_perf()
    refuse = ["strace", "-f", "-o", "trace", "-e", "inject=perf_event_open:error=EACCES"]
    check_source(shares, "timer", wrapper=refuse)
    assert "(INJECTED)" in (shares.dir / "trace").read_text()


def test_auto_does_not_try_perf_under_a_seccomp_filter(shares):
    check_source(shares, "timer", wrapper=under_seccomp(shares, 0))


def test_source_is_chosen_for_each_thread(shares):
    shares.require_perf()
    profile = shares.profile("thread_without_descriptors")
    assert profile.summary["sampler"] == "perf and timer"
    assert profile.summary["threads sampled by perf"] == "1"
    assert profile.summary["threads sampled by timer"] == "1"
    assert profile.seconds["busy"] == about(0.3)


def test_perf_works_without_posix_timers(anyone):
    anyone.require_perf()
    anyone.build("time/shares.c")
    check_source(anyone, "perf", wrapper=NO_TIMERS)


def test_without_any_source_it_says_so_once_and_counts_calls(shares):
    wrapper = NO_TIMERS + under_seccomp(shares, 0)
    profile = shares.profile("second_thread", wrapper=wrapper, messages=1)
    assert profile.messages[0].startswith("libgmon2: ")
    assert (profile.calls["leaf"], profile.calls["busy"], shares.gmon().seconds) == (10, 1, 0)
    assert profile.cpu("not sampled") == pytest.approx(profile.cpu("total"), abs=TRACE)


def test_sampler_off_counts_calls_alone(shares):
    profile = shares.profile("second_thread", env={"GMON2_SAMPLER": "off"})
    assert profile.summary["sampler"] == "off"
    assert (profile.calls["leaf"], shares.gmon().seconds) == (10, 0)
    assert profile.cpu("not sampled") == pytest.approx(profile.cpu("total"), abs=TRACE)
