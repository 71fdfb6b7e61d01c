"""Handlers that run on a signal stack."""

import pytest
from support.tolerance import about


@pytest.mark.parametrize("kibibytes", [0, 64], ids=["no stack", "roomy stack"])
def test_handler_is_sampled(sampled, kibibytes):
    sampled.build("time/handler_stacks.c")
    profile = sampled.profile(kibibytes)
    assert profile.seconds["handler"] == about(0.3)


def test_a_full_small_stack_is_not_overrun(sampled):
    sampled.build("time/handler_stacks.c", "-Wl,-z,now")
    assert sampled.profile(16).calls["handler"] == 1


def test_samples_keep_off_a_stack_that_only_holds_the_kernels_frame(sampled):
    sampled.build("time/large_signal_frames.c")
    assert sampled.profile().seconds["busy"] == about(0.3)
