"""The plans' cache, what stands in the way of counting, and what reads the result."""

import shutil

import pytest
from support.command import gmon2
from support.counting import UNKNOWN, counts, record_calls
from support.gprof import Report
from support.lab import UNPROFILED
from support.paths import COMMAND


@pytest.fixture
def built(lab):
    lab.build("counting/calls.c", "-O2", **UNPROFILED)
    return lab


def cached_plan(lab):
    [plan] = (lab.dir / "cache/gmon2/plans").iterdir()
    return plan


def test_a_plan_is_made_once_and_the_file_stays_as_it_was(built):
    before = (built.dir / "prog").read_bytes()
    record_calls(built, "./prog")
    first = cached_plan(built).stat().st_ino
    record_calls(built, "./prog")
    assert cached_plan(built).stat().st_ino == first and counts(built)["leaf"] == 20000
    assert cached_plan(built).name.split("-")[0] in built.run("readelf", "-n", "prog").stdout
    assert (built.dir / "prog").read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [lambda plan: b"", lambda plan: plan[:-40], lambda plan: plan[:200] + b"\xff" + plan[201:]],
    ids=["empty", "cut", "changed"],
)
def test_a_damaged_plan_is_made_again(built, damage):
    record_calls(built, "./prog")
    whole = cached_plan(built).read_bytes()
    cached_plan(built).write_bytes(damage(whole))
    record_calls(built, "./prog")
    assert cached_plan(built).read_bytes() == whole and counts(built)["leaf"] == 20000


def test_other_code_under_the_same_build_id_gets_its_own_plan(lab):
    for level in ("-O2", "-O0"):
        lab.build("counting/calls.c", level, "-fno-builtin", "-Wl,--build-id=0x1234abcd", **UNPROFILED)
        record_calls(lab, "./prog")
        assert counts(lab)["leaf"] == 20000


def test_a_cache_that_cannot_be_written_costs_nothing(built):
    record_calls(built, "./prog", env={"XDG_CACHE_HOME": "/dev/null"})
    assert counts(built)["leaf"] == 20000


def test_a_script_and_what_it_runs(built):
    (built.dir / "script").write_text("#!/bin/sh\n./prog exec & ./prog exec; wait\n")
    (built.dir / "script").chmod(0o755)
    assert "functions in 2 modules" in record_calls(built, "./script")
    assert counts(built)["after_exec"] == 10000


@pytest.mark.parametrize(
    "wrapper, reason",
    [
        (["env", "GMON2_PATCH=off"], "GMON2_PATCH is off"),
        (["strace", "-o", "/dev/null"], "a debugger or tracer is attached; GMON2_PATCH=on"),
    ],
)
def test_one_refusal_makes_a_modules_calls_unknown(built, wrapper, reason):
    said = record_calls(built, "sh", "-c", '"$@" ./prog exec; ./prog exec', "sh", *wrapper)
    assert f"calls not counted in prog: {reason}" in said
    assert counts(built)["after_exec"] == UNKNOWN


def test_the_verbose_summary_tells_of_a_refusal_in_words_only(built):
    said = record_calls(built, "./prog", "exec", env={"GMON2_PATCH": "off", "GMON2_VERBOSE": "1"})
    assert "libgmon2: calls not counted in prog: GMON2_PATCH is off" in said
    assert "#uncounted" not in said


def test_code_that_differs_from_the_file_is_left_alone(built):
    (built.dir / "breaks.c").write_text("""
        #include <sys/auxv.h>
        #include <sys/mman.h>
        static void nothing(void) {}
        /* A resolver runs before the runtime does. This one turns the hlt in _start into an int3. */
        static void *resolver(void) {
            extern unsigned char _start[];
            unsigned char *at = _start;
            while (*at != 0xf4) at++;
            long page = (long)at & -4096, result;
            __asm__ volatile("syscall" : "=a"(result) : "a"(10), "D"(page), "S"(4096), "d"(7) : "rcx", "r11");
            *(volatile unsigned char *)at = 0xcc;
            return nothing;
        }
        void chosen(void) __attribute__((ifunc("resolver")));
        int main(void) { chosen(); }""")
    built.build(built.dir / "breaks.c", **UNPROFILED)
    assert "prog: its code differs from the file's" in record_calls(built, "./prog")


FILTER = """
    #include "seccomp_filter.h"
    #include <unistd.h>
    int main(int argc, char **argv) {
        struct sock_fprog filter = FILTER(ON_CALL(unshare, ANSWER), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW));
        filter_by_prctl(&filter);
        return execvp(argv[1], argv + 1);
    }"""


@pytest.mark.parametrize(
    "answer, is_outside, calls",
    [("ERRNO|1", True, 20000), ("KILL_PROCESS", True, 0), ("KILL_PROCESS", False, 0)],
    ids=["container", "deadly container", "set within the run"],
)
def test_seccomp_filters(built, answer, is_outside, calls):
    (built.dir / "filter.c").write_text(FILTER)
    built.build(built.dir / "filter.c", f"-DANSWER=SECCOMP_RET_{answer}", out="filter", **UNPROFILED)
    record = [COMMAND, "record", "--calls"]
    command = ["./filter", *record] if is_outside else [*record, "./filter"]
    said = built.run(*command, "./prog", env={"XDG_CACHE_HOME": str(built.dir)}).stderr
    assert ("prog: the program was started under a seccomp filter" in said) == (not calls)
    assert counts(built).get("leaf") in ([calls] if calls else [None, UNKNOWN])


def test_a_program_that_outlives_the_command_runs_on(built):
    late = "(until [ -e gone ]; do sleep 0.05; done; ./prog exec && echo fine) &"
    script = '"$0" record --calls --no-wait sh -c "$1"; touch gone'
    result = built.run("sh", "-c", script, COMMAND, late, env={"XDG_CACHE_HOME": str(built.dir)})
    assert result.stdout == "fine\n"


def test_everything_that_reads_calls(built):
    record_calls(built, "./prog")
    graph = Report(gmon2(built, "gprof", "-b", "--no-demangle", "gmon2.pb").stdout)
    assert graph.calls["leaf"] == 20000 and graph.calls["malloc"] == 5000
    gmon2(built, "export", "--format", "gmon", "-o", "gmon.out")
    stock = Report(built.run("gprof", "-b", "prog", "gmon.out").stdout)
    assert stock.calls["leaf"] == 20000 and stock.calls["by_pointer"] == 5000
    assert "calls=15000 " in gmon2(built, "export", "--format", "callgrind", "-o", "-").stdout
    assert "by_pointer" in gmon2(built, "flame", "-o", "-").stdout
    assert sorted(counts(built, "--by", "thread").values())[:3] == [5001] * 3

    shutil.copy(built.dir / "gmon2.pb", built.dir / "old.pb")
    record_calls(built, "sh", "-c", "./prog; ./prog exec")
    gate = ["diff", "--fail-above", "10"]
    assert "after_exec" in gmon2(built, *gate, "old.pb", "gmon2.pb", status=3).stdout
    gmon2(built, *gate, "old.pb", "old.pb")


def test_regions(lab):
    (lab.dir / "regions.c").write_text("""
        #include "load.h"
        #include <gmon2.h>
        #include <sys/gmon.h>
        void moncontrol(int);
        static volatile long sink;
        DISTINCT void step(void) { sink += 1000; }
        int main(void) {
            call_times(step, 30000);
            gmon2_region_begin("inner");
            call_times(step, 20000);
            moncontrol(0);
            call_times(step, 5000);
            moncontrol(1);
            gmon2_region_end();
        }""")
    lab.build(lab.dir / "regions.c", pg=False)
    record_calls(lab, "./prog", env={"GMON2_PATCH": "on"})
    assert counts(lab)["step"] == 50000 and counts(lab, "--region", "inner")["step"] == 20000


def test_another_architecture_is_refused(built):
    said = built.run("setarch", "i686", COMMAND, "record", "--calls", "./prog", status=None).stderr
    assert "--calls works only on x86-64" in said and not (built.dir / "gmon2.pb").exists()


def test_a_program_without_a_build_id(lab):
    lab.build("counting/calls.c", "-O2", "-Wl,--build-id=none", **UNPROFILED)
    record_calls(lab, "./prog")
    assert counts(lab)["leaf"] == 20000 and not (lab.dir / "cache").exists()


def test_changing_much_code_is_not_taken_for_a_lost_process(lab):
    (lab.dir / "many.S").write_text("""
        .rept 100000
        .cfi_startproc; mov $1000, %eax; ret; .cfi_endproc
        .endr
        .globl main; .type main, @function
        main: mov $0, %eax; ret
        .section .note.GNU-stack, "", @progbits
        """)
    lab.build(lab.dir / "many.S", **UNPROFILED)
    said = record_calls(lab, "./prog")
    assert "counted the calls of 1000" in said and "is not in the profile" not in said


def test_a_program_that_has_been_deleted(built):
    shutil.copy(built.dir / "prog", built.dir / "copy")
    script = "exec 3<copy; rm copy; exec /proc/self/fd/3 exec"
    env = {"XDG_CACHE_HOME": str(built.dir)}
    assert "not counted" not in gmon2(built, "record", "--calls", "sh", "-c", script, env=env).stderr
    assert list(counts(built).values()).count(5000) == 1
