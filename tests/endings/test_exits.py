"""Every ending without a signal writes the profile and behaves as it does unprofiled."""

import pytest
from support.lab import UNPROFILED
from support.marks import both_links

# scenario: exit status, calls in the exit handler, calls in the destructor
ENDINGS = {
    "by_return": (0, 20, 30),
    "by_exit": (3, 20, 30),
    "by_posix_exit": (4, 0, 0),
    "by_c_exit": (5, 0, 0),
    "by_quick_exit": (6, 20, 0),
    "by_pthread_exit": (0, 20, 30),
    "by_thrd_exit": (0, 20, 30),
    "by_last_thread": (0, 20, 30),
    "by_exit_in_thread": (7, 20, 30),
    "by_exit_in_handler": (2, 0, 0),
    "by_exit_within_exit": (8, 20, 0),
    "by_four_threads_at_once": (9, 0, 0),
}


@both_links
@pytest.mark.parametrize("ending", ENDINGS)
def test_ending_writes_the_profile(lab, ending, link):
    status, *late_calls = ENDINGS[ending]
    lab.build("endings/exits.c", *link)
    lab.build("endings/exits.c", out="plain", **UNPROFILED)
    result = lab.play(ending, status=status)
    assert result.stdout == lab.play(ending, exe="./plain", status=status).stdout
    assert result.stderr == ""
    assert lab.calls("leaf", "in_exit_handler", "in_destructor") == [1000, *late_calls]
    assert lab.written() == {"gmon.out"}


@pytest.mark.parametrize("link", ["-pie", "-no-pie", "-static"])
def test_calls_in_cpp_destructors_are_counted(lab, link):
    lab.build("endings/destructors.cpp", link)
    lab.play()
    assert lab.calls("from_global", "from_local_static", "from_thread_local") == [10, 10, 10]


def test_calls_in_destructors_are_counted_without_pie(lab):
    lab.build("endings/exits.c", "-no-pie")
    lab.play("by_return")
    assert lab.calls("in_exit_handler", "in_destructor") == [20, 30]
