"""Formats that cannot mark a count as unknown."""

import pytest
from support.command import gmon2
from support.counting import record_calls
from support.lab import UNPROFILED

COMMANDS = [["gprof", "-b"], ["export", "-f", "gmon", "-o", "out"], ["export", "-f", "callgrind"]]
# A loop leads back to its first byte, so no jump to a stub can stand there.
LOOPS = r"""__asm__(".globl {0}; .type {0},@function; {0}: dec %edi; jg {0}; nop; ret; .size {0},.-{0}");
    void {0}(int);"""


def build_with_library(lab, *flags):
    (lab.dir / "part.c").write_text(LOOPS.format("in_library"))
    library = lab.build(lab.dir / "part.c", "-shared", "-fPIC", *flags, out="libpart.so", **UNPROFILED)
    main = "void in_library(int); int main(void) { one(3); two(3); in_library(3); }"
    (lab.dir / "main.c").write_text(LOOPS.format("one") + LOOPS.format("two") + main)
    lab.build(lab.dir / "main.c", pg=False, libs=[library])


def warnings(lab, *more):
    return [gmon2(lab, *command, *more).stderr for command in COMMANDS]


def test_each_says_how_many_of_its_counts_are_unknown(lab):
    build_with_library(lab)
    record_calls(lab, "./prog", option="--calls=libpart")
    gmon2(lab, "merge", "-o", "gmon2.pb", "gmon2.pb", "gmon2.pb")
    for said, count in zip(warnings(lab), [3, 2, 3]):
        assert f"warning: the calls of {count} functions are unknown" in said
    assert "of 1 function are unknown" in gmon2(lab, *COMMANDS[1], "--exe", "libpart.so").stderr
    assert gmon2(lab, "export", "-f", "folded").stderr == ""


def test_a_whole_module_is_named(lab):
    build_with_library(lab, "-Wl,--defsym=JNI_CreateJavaVM=in_library")
    record_calls(lab, "./prog", option="--calls=libpart")
    gprof, gmon, callgrind = warnings(lab)
    assert gprof == callgrind and "of 2 functions and all functions in libpart.so are unknown" in gprof
    assert "of 2 functions are unknown" in gmon


@pytest.mark.parametrize("option", ["--calls", "--quiet"])
def test_nothing_is_said_if_no_count_is_unknown(lab, option):
    lab.build("command/callers.c", "-O0", **UNPROFILED)
    record_calls(lab, "./prog", option=option)
    assert warnings(lab) == ["", "", ""]
