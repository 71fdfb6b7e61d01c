"""How far sampled time may be from the truth."""

import math
import time

import pytest

CLOCK_MONOTONIC_COARSE = 6
TICK = time.clock_getres(CLOCK_MONOTONIC_COARSE)
# What code that never ran while recording may show: a sample or two from next to it.
TRACE = 2 * TICK + 0.005
# The pieces of time that alternates with other time many times a tick.
COUNTLESS = math.inf


def about(seconds, pieces=1):
    """What a sampler may show for CPU time that the program spent in so many pieces.

    Either source places at least part of the time by kernel ticks. An unbroken piece gets its
    length in ticks, rounded up or down by chance: a variance of at most 1/4, and at most that
    length. The 2% or so that a spinning function spends reading its clock is scattered
    throughout. Five standard deviations are exceeded less than once in a million. A long run may be
    5% off, and gprof rounds to 0.01 s.
    """
    ticks = seconds / TICK
    variance = min(ticks, pieces / 4 + 0.02 * ticks)
    tolerance = max(5 * math.sqrt(variance) * TICK, 0.05 * seconds) + 0.005
    return pytest.approx(seconds, abs=min(tolerance, 0.99 * seconds))
