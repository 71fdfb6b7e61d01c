"""Beside sanitizers, other allocators, unprofiled hosts and glibc's own runtime."""

import signal

import pytest
from support.lab import UNPROFILED
from support.paths import LIBDIR
from support.tolerance import about
from support.workspace import LINK_GMON2

PROGRAM = "endings/company.c"
# The sanitizers of gcc 12 and clang 14 fail at random where the kernel randomises 32 address bits.
FIXED_ADDRESSES = ["setarch", "--addr-no-randomize"]

each_compiler = pytest.mark.parametrize("cc", ["gcc", "clang"])
each_sanitizer = pytest.mark.parametrize("sanitizer", ["address", "thread", "undefined"])


def play_sanitized(lab, cc, sanitizer, scenario, **options):
    lab.build(PROGRAM, f"-fsanitize={sanitizer}", cc=cc)
    env = {f"{letters}SAN_OPTIONS": "symbolize=0" for letters in ["A", "T", "UB"]}
    return lab.play(scenario, wrapper=FIXED_ADDRESSES, env=env, **options)


def assert_threads_and_child_are_whole(lab):
    report = lab.gprof()
    assert report.calls["leaf"] == 1500
    assert report.seconds_with_children["allocate_and_spin"] >= 0.09


@each_compiler
@each_sanitizer
def test_sanitized_program_is_profiled_without_a_report(lab, cc, sanitizer):
    assert play_sanitized(lab, cc, sanitizer, "threads_and_child").stderr == ""
    assert_threads_and_child_are_whole(lab)


@each_compiler
@each_sanitizer
def test_sanitized_program_is_stopped_by_sigterm(lab, cc, sanitizer):
    assert play_sanitized(lab, cc, sanitizer, "is_terminated", status=-signal.SIGTERM).stderr == ""
    assert lab.calls("leaf") == [1000]


@each_compiler
@pytest.mark.parametrize(
    "sanitizer, bug, status, report",
    [
        ("address", "bad_pointer", 1, "AddressSanitizer: SEGV on unknown address 0x000000000120"),
        ("address", "heap_overflow", 1, "AddressSanitizer: heap-buffer-overflow"),
        ("thread", "bad_pointer", 66, "ThreadSanitizer: SEGV on unknown address 0x000000000120"),
        ("thread", "data_race", 66, "ThreadSanitizer: data race"),
        ("undefined", "signed_overflow", 0, "runtime error: signed integer overflow"),
    ],
)
def test_sanitizers_report_wins(lab, cc, sanitizer, bug, status, report):
    assert report in play_sanitized(lab, cc, sanitizer, bug, status=status).stderr


@pytest.mark.parametrize("how", ["linked", "preloaded"])
@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_other_allocator(lab, allocator, how):
    lab.build(PROGRAM, *([f"-l:{allocator}"] if how == "linked" else []))
    result = lab.play("with_allocator", env={"LD_PRELOAD": allocator} if how == "preloaded" else {})
    assert allocator in result.stdout and result.stderr == ""
    assert_threads_and_child_are_whole(lab)


@pytest.mark.parametrize("again", [[], ["again"]], ids=["reused", "left closed"])
def test_daemon_closes_every_descriptor(sampled, again):
    sampled.build(PROGRAM)
    sampled.play("closes_every_descriptor", *again)
    report = sampled.gprof()
    assert report.calls["leaf"] == 1000
    assert report.seconds["allocate_and_spin"] == about(0.06)
    assert (sampled.dir / "bystander").read_bytes() == b""


@pytest.mark.parametrize("scenario, status", [("exits", 0), ("is_terminated", -signal.SIGTERM)])
def test_unprofiled_host_loads_and_unloads_a_plugin_that_links_libgmon2(lab, scenario, status):
    """The plug-in's hook binds to glibc's, which the host loaded first."""
    lab.build("endings/host.c", **UNPROFILED)
    lab.build_plugin("plugin.so", libs=["-Wl,--no-as-needed", *LINK_GMON2])
    (line,) = lab.play(scenario, status=status).stderr.splitlines()
    assert line.startswith("libgmon2: ") and "glibc" in line


def test_preloading_profiles_the_plugin_of_an_unprofiled_host(lab):
    lab.build("endings/host.c", **UNPROFILED)
    lab.build_plugin("plugin.so", libs=LINK_GMON2)
    assert lab.play("exits", env={"LD_PRELOAD": LIBDIR / "libgmon2.so.0"}).stderr == ""
    assert lab.calls("plugin_leaf", exe="plugin.so", files=["plugin.so.gmon.out"]) == [1000]


@pytest.mark.parametrize("cause", ["libc comes first", "only a library links it"])
def test_stderr_says_when_glibc_won_the_link(lab, cause):
    if cause == "libc comes first":
        libs = ["-lc", *LINK_GMON2]
    else:
        libs = [lab.build_plugin("plugin.so", libs=["-Wl,--no-as-needed", *LINK_GMON2])]
    lab.build("endings/places.c", "-Wl,--no-as-needed", libs=libs)
    (line,) = lab.play("stays").stderr.splitlines()
    assert line.startswith("libgmon2: ") and "glibc" in line
    assert lab.gprof(ours=False).calls["leaf"] == 1000
    assert lab.written() == {"gmon.out"}
