"""Time in libraries, the vDSO and the kernel goes to the calling line in the executable."""

import gzip
import random
import re

import pytest
from support.lab import UNPROFILED
from support.marks import x86_64_only
from support.paths import PROGRAMS, SHARED_LIBRARY
from support.profile import CPU_PARTS
from support.tolerance import COUNTLESS, TRACE, about

LINK_LIBRARY = ["-L.", "-lwork", "-Wl,-rpath,$ORIGIN", "-Wl,-z,now"]
NO_UNWIND_DATA = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-g0"]


def build_library(lab, *flags, out="libwork.so", pg=False):
    return lab.build("time/library.c", "-O2", "-shared", "-fPIC", *flags, out=out, pg=pg, libs=[])


def with_program(lab, *flags, source="time/outside.c"):
    build_library(lab)
    lab.build(source, *LINK_LIBRARY, *flags)
    return lab


def test_library_time_goes_to_its_caller(sampled_as_anyone):
    profile = with_program(sampled_as_anyone).profile("library_then_own")
    assert profile.seconds["uses_library"] == about(0.15)
    assert profile.seconds["own_work"] == about(0.1)
    assert profile.report.seconds_with_children["library_then_own"] == about(0.25)


def test_library_compiled_with_pg_is_charged_alike(sampled):
    build_library(with_program(sampled), pg=True)
    profile = sampled.profile("library_then_own")
    assert profile.seconds["uses_library"] == about(0.15)


@pytest.mark.parametrize("nops", [0, 1])
def test_the_calling_line_is_charged(sampled, nops):
    """A bin holds two bytes, so the call ends once at an even address and once at an odd one."""
    shifted = ["-falign-functions=16", f"-fpatchable-function-entry={nops}"]
    with_program(sampled, *shifted).profile("through_a_callback")
    source = (PROGRAMS / "time/outside.c").read_text().splitlines()
    line = 1 + next(i for i, text in enumerate(source) if "the calling line" in text)
    by_line = sampled.gprof(options=["-l", "-p"]).seconds
    charged = sum(seconds for name, seconds in by_line.items() if f"outside.c:{line} " in name)
    assert charged == about(0.15)


def test_library_time_in_a_signal_handler(sampled):
    profile = with_program(sampled).profile("in_a_handler")
    assert profile.seconds["uses_library"] == about(0.15)


def test_time_with_no_frame_in_the_executable_goes_to_the_entry_point(sampled):
    profile = with_program(sampled).profile("thread_of_the_library")
    assert profile.seconds["_start"] == about(0.15)


@pytest.mark.parametrize("scenario", ["in_libc", "in_vdso", "in_plt"])
def test_libc_vdso_and_plt(sampled, scenario):
    profile = with_program(sampled).profile(scenario)
    assert profile.seconds[scenario] == about(0.15)
    assert profile.report.total_seconds - profile.seconds[scenario] <= TRACE
    assert profile.seconds["_init"] == 0


@pytest.mark.parametrize(
    "flags", ["-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold", "-fno-pie -no-pie -Wl,-z,lazy"]
)
def test_plt_of_other_linkers(lab, flags):
    profile = with_program(lab, *flags.split()).profile("in_plt")
    assert profile.seconds["in_plt"] == about(0.15)
    assert sampled_outside(profile, "in_plt") <= TRACE


def sampled_outside(profile, function):
    """By percentages, which also count samples that lie in no symbol."""
    return (100 - profile.report.percent[function]) / 100 * profile.seconds[function]


def test_short_system_calls(sampled_as_anyone):
    profile = with_program(sampled_as_anyone).profile("short_system_calls")
    assert profile.seconds["reads"] == about(0.25)
    assert profile.seconds["own_work"] == about(0.1)


def test_long_system_calls_are_not_charged_to_the_code_after_them(sampled_as_anyone):
    profile = with_program(sampled_as_anyone).profile("long_system_calls")
    assert profile.seconds["populates"] == about(float(profile.stdout))
    assert profile.seconds["own_work"] == about(0.1)


@pytest.mark.parametrize("setting", ["drop", " Drop\r\n"])
def test_outside_time_can_be_dropped(sampled, setting):
    profile = with_program(sampled).profile("library_then_own", env={"GMON2_OUTSIDE": setting})
    assert profile.seconds["own_work"] == about(0.1)
    assert profile.seconds["uses_library"] == 0
    assert profile.seconds["_start"] <= TRACE


@pytest.mark.parametrize("layout", ["-pie", "-static"])
def test_time_in_the_hook_is_left_out_and_reported_apart(sampled, layout):
    library = sampled.build("time/library.c", "-c", out="library.o", **UNPROFILED)
    sampled.build("time/outside.c", library.name, layout)
    profile = sampled.profile("in_the_hook")
    own = profile.seconds["in_the_hook"] + profile.seconds["leaf"]
    assert profile.cpu("profiler") > TRACE
    assert own + profile.cpu("profiler") == about(0.3)
    assert sampled.gmon().seconds + profile.cpu("profiler") == about(0.3)


def test_summary_accounts_for_the_whole_cpu_time(sampled):
    profile = with_program(sampled).profile("every_kind")
    assert profile.cpu("total") == pytest.approx(profile.cpu_seconds, rel=0.05)
    assert sum(map(profile.cpu, CPU_PARTS)) == about(profile.cpu("total"))
    expected = {"own code": 0.1, "libraries": 0.15, "kernel": 0.25, "switched off": 0.2}
    for part, seconds in expected.items():
        assert profile.cpu(part) == about(seconds), part


def test_xz_whose_workers_block_every_signal_is_sampled_in_full(sampled):
    (sampled.dir / "input").write_text(random.Random(1).randbytes(400_000).hex())
    command = ["-T2", "--block-size=100000", "--stdout", "input"]
    plain = sampled.play(*command, exe="xz", text=False).stdout
    # xz closes stderr before it exits, so the summary is read from the full profile.
    settings = {"LD_PRELOAD": str(SHARED_LIBRARY), "GMON2_START": "always", "GMON2_PROFILE": "full"}
    assert sampled.play(*command, exe="xz", text=False, env=settings).stdout == plain
    comments = gzip.decompress((sampled.dir / "full").read_bytes())
    assert f"threads sampled by {sampled.sampler}: 3".encode() in comments
    total = float(re.search(rb"cpu total: ([\d.]+) s", comments)[1])
    assert sampled.gmon().seconds == about(total, pieces=COUNTLESS)


def stress(lab, *arguments):
    """Samples often. Wherever the walk gives up, all the time must still be in the profile."""
    profile = lab.profile(*arguments, env={"GMON2_RATE": "5000"})
    recorded = lab.gmon().seconds + profile.cpu("profiler")
    assert recorded == about(profile.cpu("total"), pieces=COUNTLESS)
    return profile


@pytest.fixture
def hard_stacks(sampled):
    return with_program(sampled, source="time/hard_stacks.cpp")


def test_during_exceptions(hard_stacks):
    profile = stress(hard_stacks, "exceptions")
    assert profile.seconds["throws"] > profile.seconds["_start"]


def test_while_other_threads_are_in_dlopen_dlclose_and_malloc(hard_stacks):
    plugins = [build_library(hard_stacks, f"-O{level}", out=f"{level}.so") for level in (0, 3)]
    profile = stress(hard_stacks, "loader_and_allocator", *plugins)
    assert profile.seconds["allocates"] == about(0.1, pieces=COUNTLESS)


def test_on_a_foreign_stack(hard_stacks):
    profile = stress(hard_stacks, "on_a_fiber")
    assert profile.seconds["uses_library"] + profile.seconds["_start"] == about(0.2)


def test_library_without_unwind_data(sampled):
    build_library(with_program(sampled), *NO_UNWIND_DATA)
    profile = stress(sampled, "through_a_callback")
    assert profile.seconds["uses_library"] + profile.seconds["_start"] == about(0.15)


@x86_64_only
def test_generated_code_with_a_wild_stack_pointer(hard_stacks):
    profile = stress(hard_stacks, "generated_code")
    assert profile.seconds["_start"] == about(0.2, pieces=COUNTLESS)


def test_drop_leaves_out_the_kernels_time_for_page_faults(sampled):
    sampled.build("time/shares.c")
    profile = sampled.profile("page_faults", env={"GMON2_OUTSIDE": "drop"})
    assert profile.cpu("kernel") > 0
    assert sampled.gmon().seconds == pytest.approx(profile.cpu("own code"), abs=0.002)
