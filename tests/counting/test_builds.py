"""Programs as compilers and linkers make them."""

import re

import pytest
from support.counting import among, cold_and_hot, counts, record_calls
from support.lab import UNPROFILED
from support.pprof_reader import PprofFile
from support.paths import PROGRAMS

LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2", "-Os", "-O2 -flto"])
CALLS = {
    "main": 2,
    "leaf": 20000,
    "in_thread": 3,
    "recurses": 100,
    "forks_lightly": 1,
    "vfork": 1,
    "calls_at_once": 1,
    "prints_backtrace": 1,
    **dict.fromkeys(
        """by_pointer by_tail_call makes_tail_call switches allocates jumps_back returns_twice in_child
        after_exec malloc memcpy""".split(),
        5000,
    ),
}


def check_calls(lab, patch="on"):
    said = record_calls(lab, "./prog", env={"GMON2_PATCH": patch})
    assert among(counts(lab), CALLS) == CALLS
    return said


@LEVELS
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_c(lab, cc, level):
    linker = ["-fuse-ld=lld"] if cc == "clang" and "lto" in level else []
    lab.build("counting/calls.c", *level.split(), "-fno-builtin", *linker, cc=cc, **UNPROFILED)
    assert re.search(r"counted the calls of (\d+) of \1 functions in prog\n", check_calls(lab))


@cold_and_hot
@pytest.mark.parametrize(
    "flags",
    [
        "-fno-pie -no-pie",
        "-fno-plt",
        "-fuse-ld=mold",
        "-fcf-protection=full -Wl,-z,ibtplt,-z,now",
        "-fpatchable-function-entry=5",
        "-fpatchable-function-entry=7,5",
        "-fno-pie -no-pie -Wl,-z,noseparate-code",
    ],
)
def test_other_flags(lab, flags, patch):
    lab.build("counting/calls.c", "-O2", *flags.split(), **UNPROFILED)
    check_calls(lab, patch)


@pytest.mark.parametrize("flags", ["-mfentry", ""])
def test_no_op_hooks(lab, flags):
    options = ["-O2", "-fno-pie", "-c", "-mnop-mcount", *flags.split()]
    lab.build("counting/calls.c", *options, out="calls.o", libs=[])
    lab.run("gcc", "-no-pie", "calls.o", "-o", "prog")
    check_calls(lab)


@cold_and_hot
@pytest.mark.parametrize("flags", ["", "-mfentry", "-fno-pie -no-pie"])
def test_pg_code_is_counted_once(lab, flags, patch):
    lab.build("counting/calls.c", "-O2", *flags.split())
    check_calls(lab, patch)


def test_functions_come_from_a_debug_file(lab):
    lab.build("counting/calls.c", "-O2", "-fno-asynchronous-unwind-tables", **UNPROFILED)
    lab.run("objcopy", "--only-keep-debug", "prog", "prog.debug")
    lab.run("objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", "prog")
    check_calls(lab)


@LEVELS
@pytest.mark.parametrize("cc", ["g++", "clang++ -fuse-ld=lld"])
def test_cpp(lab, cc, level):
    lab.build("counting/throws.cpp", *level.split(), cc=cc, **UNPROFILED)
    record_calls(lab, "./prog", env={"GMON2_PATCH": "on"})
    expected = dict.fromkeys(["thrower", "guarded", "catcher", "Guard::~Guard()"], 5000)
    expected |= {"Square::area() const": 5000, "__cxa_throw": 2500}
    assert among(counts(lab), expected) == expected


@pytest.mark.parametrize("level", ["0", "2", "s", "2 -Clto"])
def test_rust(lab, level):
    source = PROGRAMS / "counting/panics.rs"
    lab.run("rustc", "--edition=2021", *f"-Copt-level={level}".split(), source, "-o", "prog", timeout=600)
    record_calls(lab, "./prog", env={"GMON2_PATCH": "on"})
    assert among(counts(lab), ["leaf", "panics"]) == {"leaf": 5050, "panics": 100}


def test_a_large_program_without_pie_gets_stubs_for_its_hot_calls(lab):
    """Its first stubs fill the room below it, and the later ones lie far above."""
    functions, called = 50_000, range(0, 50_000, 250)
    body = ".type f{0}, @function; f{0}: mov ${0}, %eax; ret; .size f{0}, 6\n"
    calls = "".join(f"call f{number}; " for number in called)
    main = f".globl main; .type main, @function; main: {calls} xor %eax, %eax; ret; .size main, . - main\n"
    code = "".join(map(body.format, range(functions))) + main
    # Notes come before the code, as the dynamic symbols of a large program do.
    code += '.section .note.bulk, "a", @note; .long 0, 1 << 24, 1; .space 1 << 24\n'
    (lab.dir / "large.s").write_text(code + '.section .note.GNU-stack, "", @progbits\n')
    lab.run("gcc", "-no-pie", "large.s", "-o", "prog")
    record_calls(lab, "./prog", env={"GMON2_PATCH": "on"})
    found = counts(lab)
    assert [found[f"f{number}"] for number in called] == [1] * len(called)
    assert int(PprofFile(lab.dir / "gmon2.pb").summary["sites patched"]) >= len(called)
