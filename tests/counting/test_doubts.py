"""A count is exact or unknown, whatever a function looks like."""

import re

import pytest
from support.command import addresses, gmon2
from support.counting import UNKNOWN, among, cold_and_hot, counts, record_calls
from support.lab import UNPROFILED
from support.paths import PROGRAMS

TIMES = 1500
LEFT_ALONE = """
    loop_at_start loop_after_endbr branch_into_start table_into_start table_to_start computed_label
    pad_in_start one_byte four_bytes reads_itself holds_data data_hides_branch is_run_into
    system_call_first loops_through_cold_part hides_caller""".split()
COUNTED = """
    passes_flags passes_red_zone runs_on short_branch_first call_first tail_call_first keeps_r11
    lends_flags has_cold_part one_byte_and_padding short_near_padding branch_near_padding""".split()
EXPECTED = {
    **dict.fromkeys([*LEFT_ALONE, "takes_flags", "keeps_flags", "takes_red_zone"], UNKNOWN),
    **dict.fromkeys(COUNTED, 2 * TIMES),
    "helper": 4 * TIMES,
    "with_endbr": 4 * TIMES,
}


def build(lab, *flags):
    called = [*LEFT_ALONE, *COUNTED, "with_endbr", "Builtins_Add"]
    functions = "-DFUNCTIONS(X)=" + " ".join(f"X({name})" for name in called)
    lab.build("counting/doubts.c", str(PROGRAMS / "counting/doubts.S"), functions, *flags, **UNPROFILED)


@cold_and_hot
@pytest.mark.parametrize("link", ["-pie", "-no-pie", "-fuse-ld=lld", "-Wl,--build-id=none"])
def test_each_doubt(lab, link, patch):
    build(lab, link)
    said = record_calls(lab, "./prog", TIMES, env={"GMON2_PATCH": patch})
    expected = {**EXPECTED, "Builtins_Add": UNKNOWN}
    found = counts(lab)
    assert among(found, expected) == expected
    assert not found.get("has_cold_part.cold")
    unknown = list(found.values()).count(UNKNOWN)
    assert re.search(rf"functions in prog; could not count {unknown}: 2 too short, ", said)


def test_each_doubt_in_a_stripped_program(lab):
    build(lab)
    names = {f"prog+{address:#x}": name for name, address in addresses(lab).items()}
    lab.run("strip", "prog")
    record_calls(lab, "./prog", TIMES)
    found = {names.get(name, name): calls for name, calls in counts(lab).items()}
    assert among(found, EXPECTED) == EXPECTED


def test_the_report_marks_them_also_after_a_merge_without_the_binary(lab):
    build(lab)
    record_calls(lab, "./prog", 1)
    gmon2(lab, "merge", "-o", "merged.pb", "gmon2.pb", "gmon2.pb")
    (lab.dir / "prog").unlink()
    assert among(counts(lab, "merged.pb"), ["one_byte", "helper"]) == {"one_byte": UNKNOWN, "helper": 8}
    assert re.search(r"(?m) \? .* one_byte$", gmon2(lab, "report", "merged.pb").stdout)


def test_what_runs_before_the_runtime_is_unknown(lab):
    (lab.dir / "early.c").write_text("""
        #include "load.h"
        static volatile int sink;
        DISTINCT void helper(void) { sink += 1000; }
        DISTINCT void variant(void) { sink += 2000; }
        DISTINCT void (*resolver(void))(void) { helper(); return variant; }
        void chosen(void) __attribute__((ifunc("resolver")));
        DISTINCT void first(void) { sink += 3000; }
        __attribute__((section(".preinit_array"), used)) static void (*list)(void) = first;
        int main(void) { chosen(); helper(); }""")
    lab.build(lab.dir / "early.c", **UNPROFILED)
    assert "3 that run before counting can start" in record_calls(lab, "./prog")
    expected = {"helper": UNKNOWN, "first": UNKNOWN, "variant": 1}
    assert among(counts(lab), expected) == expected


@pytest.mark.parametrize(
    "flags, reason",
    [
        (["-Dswitches=JNI_CreateJavaVM"], "a JVM inspects its own code"),
        (["-Dswitches=BORINGSSL_integrity_test"], "checks the hash of its own code"),
        (["-fsplit-stack", "-fuse-ld=gold"], "split stacks"),
        (["-s", "-fno-asynchronous-unwind-tables"], "neither symbols nor unwind data"),
    ],
)
def test_a_whole_module_is_left_alone(lab, flags, reason):
    lab.build("counting/calls.c", *flags, **UNPROFILED)
    assert re.search(f"calls not counted in prog: .*{reason}", record_calls(lab, "./prog", "exec"))
    assert not any(isinstance(calls, int) and calls for calls in counts(lab).values())


def test_go_is_left_alone(lab):
    (lab.dir / "main.go").write_text("""package main
        // #include <stdlib.h>
        import "C"
        import "time"
        func main() {
            for start := time.Now(); time.Since(start) < 100*time.Millisecond; {}
            println(C.abs(-1))
            C.exit(0)
        }""")
    lab.run("go", "build", "-o", "prog", "main.go", env={"GOCACHE": str(lab.dir.parent / "go")}, timeout=600)
    assert "calls not counted in prog: Go inspects its own code" in record_calls(lab, "./prog")
    assert counts(lab)["main.main"] == UNKNOWN


@pytest.mark.parametrize("name", ["mcount", "__cyg_profile_func_enter"])
def test_a_function_with_a_hooks_name_is_no_hook(lab, name):
    (lab.dir / "own.c").write_text(f"""
        #include "load.h"
        static volatile int sink;
        DISTINCT static void {name}(void) {{ sink += 1000; }}
        DISTINCT void user(void) {{ {name}(); sink++; }}
        int main(void) {{ user(); user(); }}""")
    lab.build(lab.dir / "own.c", "-fno-builtin", "-w", **UNPROFILED)
    record_calls(lab, "./prog")
    assert among(counts(lab), ["user", name]) == {"user": 2, name: 2}


@pytest.mark.parametrize("name", ["store..cold..get", "store..cold_rows..get", "get.cold_rows", "get.cold.1"])
def test_a_function_that_is_only_named_like_a_cold_part(lab, name):
    call = "call_times(named, 1);" if name != "get.cold.1" else "named();"
    (lab.dir / "named.c").write_text(f"""
        #include "load.h"
        static volatile int sink;
        void named(void) __asm__("{name}");
        DISTINCT void named(void) {{ sink += 1000; }}
        int main(void) {{ {call} return sink != 1000; }}""")
    lab.build(lab.dir / "named.c", **UNPROFILED)
    record_calls(lab, "./prog")
    assert [calls for found, calls in counts(lab).items() if "get" in found] == [1]


def test_a_bare_label_after_a_function_with_no_size_is_unknown(lab):
    (lab.dir / "bare.S").write_text("""
        .globl main, label
        .type unsized, @function
        unsized: mov $0, %eax; ret
        label: mov $0, %eax; ret
        .type main, @function
        main: call unsized; call label; ret
        .section .note.GNU-stack, "", @progbits
        """)
    lab.build(lab.dir / "bare.S", **UNPROFILED)
    record_calls(lab, "./prog")
    assert among(counts(lab), ["unsized", "label"]) == {"unsized": 1, "label": UNKNOWN}
