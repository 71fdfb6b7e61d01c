"""Time in a library goes to the calling function, and its stacks are whole."""

import re

import pytest
from ports.targets import CROSS_TARGETS, TARGETS, case
from support.command import folded_stacks
from support.tolerance import about

WALKED = [
    *(case(name, link) for name in CROSS_TARGETS for link in ("-pie", "-static")),
    case("aarch64", "-mbranch-protection=standard"),
    case("armhf", "-marm"),
    case("armhf", "-funwind-tables"),
    case("musl", "-pie"),
]
BARE = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
LIBRARIES = [
    *(case(name, level) for name in TARGETS for level in ("-O0", "-O2")),
    case("armhf", "-O2", "-marm"),
    case("armhf", "-O2", "-funwind-tables"),
]
CHAIN = "enter_library;variadic;floats;grows;large;chooses;leaf"


def seconds_by_stack(ws):
    return {stack: milliseconds / 1000 for stack, milliseconds in folded_stacks(ws, "full.pb.gz").items()}


@pytest.mark.parametrize("build", WALKED)
def test_time_in_libc_goes_to_its_caller(ws, build):
    target, flag = build
    program = target.compile(ws, "ports/outside.c", flag)
    spent = program.spend(env={"GMON2_PROFILE": "full.pb.gz"})
    stacks = seconds_by_stack(ws)
    for function in ("fills", "formats"):
        whole = [stack for stack in stacks if re.match(rf"(?!\[truncated).*;main;(.*;)?{function}\b", stack)]
        assert sum(stacks[stack] for stack in whole) == about(spent[function])
        # A static libc is part of the executable, and keeps its own time.
        if flag != "-static":
            assert program.gprof().seconds[function] == about(spent[function])


def assert_stacks_follow(ws, target, chain, *emulator_options):
    """Runs uses_frames.c against libframes.so, whose functions call each other as the chain says."""
    program = target.compile(ws, "ports/uses_frames.c", "-Wl,--no-as-needed", ws.dir / "libframes.so")
    spent = program.spend(env={"GMON2_PROFILE": "full.pb.gz", **dict(emulator_options)})
    stacks = seconds_by_stack(ws)
    for caller, seconds in spent.items():
        assert program.gprof().seconds[caller] == about(seconds)
        right = [
            stack
            for stack in stacks
            if f";{caller};" in stack
            and "[truncated]" not in stack
            # The compiler's helpers have names that begin with underscores.
            and chain.startswith(re.sub(r";[_.].*", "", stack.partition(f";{caller};")[2]))
        ]
        assert sum(stacks[stack] for stack in right) == about(seconds), stacks


def build_library(ws, target, source, *flags):
    ws.build(source, "-g0", "-shared", "-fPIC", *flags, cc=target.gcc, out="libframes.so", pg=False, libs=[])


@pytest.mark.parametrize("build", LIBRARIES)
def test_stacks_get_through_a_library_without_unwind_data(ws, build):
    target, *flags = build
    build_library(ws, target, "ports/frames.c", *BARE, *flags)
    assert_stacks_follow(ws, target, CHAIN)


@pytest.mark.parametrize("build", [case("aarch64", "16"), case("aarch64", "64")])
def test_stacks_get_through_frames_that_hold_sve_vectors(ws, build):
    target, vector_bytes = build
    build_library(ws, target, "ports/vector_frames.c", "-march=armv8-a+sve")
    assert "DW_OP_bregx: 46" in ws.run("readelf", "--debug-dump=frames", "libframes.so").stdout
    cpu = ("QEMU_CPU", f"max,sve-default-vector-length={vector_bytes}")
    assert_stacks_follow(ws, target, "enter_library;spills;leaf", cpu)
