"""--calls=PATTERNS."""

import pytest
from support.command import report_rows
from support.counting import UNKNOWN, among, cold_and_hot, counts, record_calls
from support.lab import UNPROFILED

TIMES = 3000
PLUGINS = ["./libfirst.so", "first_entry", "./libsecond.so", "second_entry"]


def build(lab, linked=UNPROFILED, plugin_flags=()):
    for name in ("linked", "first", "second"):
        flags = ["-shared", "-fPIC", f"-DNAME={name}", *(() if name == "linked" else plugin_flags)]
        options = linked if name == "linked" else UNPROFILED
        lab.build("counting/library.c", *flags, out=f"lib{name}.so", **options)
    lab.build("counting/loads.c", pg=False, libs=["-L.", "-llinked", "-Wl,-rpath,$ORIGIN"])


def whole(name, loads=1):
    calls = {"entry": TIMES, "exported": TIMES, "inner": TIMES + 1, "constructor": 1}
    return {f"{name}_{part}": loads * count for part, count in calls.items()}


def test_without_a_pattern_only_calls_into_a_library_are_counted(lab):
    build(lab)
    record_calls(lab, "./prog", 1, *PLUGINS)
    found = counts(lab)
    assert found["linked_entry"] == TIMES and not found.get("linked_inner")
    rows = report_rows(lab, "--callers", "linked_entry")
    assert [(row["name"], row["calls"]) for row in rows] == [("main", TIMES)]


@cold_and_hot
@pytest.mark.parametrize("plugin_flags", [(), ("-fno-plt", "-O2")])
def test_libraries_that_come_and_go_at_one_address(lab, plugin_flags, patch):
    build(lab, plugin_flags=plugin_flags)
    option = "--calls=linked, LibFirst.so ,sec*d"
    said = record_calls(lab, "./prog", 5, *PLUGINS, option=option, env={"GMON2_PATCH": patch})
    expected = whole("linked") | whole("first", 5) | whole("second", 5) | {"strdup": 11 * (TIMES + 1)}
    assert among(counts(lab), expected) == expected
    assert "functions in 4 modules" in said


def test_a_library_built_with_pg_is_counted_once(lab):
    build(lab, linked={"libs": []})
    for option in ("--calls", "--calls=linked"):
        record_calls(lab, "./prog", 0, option=option)
        assert among(counts(lab), whole("linked")) == whole("linked")


def test_a_star_takes_all_but_libc(lab):
    build(lab)
    record_calls(lab, "./prog", 1, *PLUGINS, option="--calls=*")
    expected = whole("linked") | whole("first") | {"strdup": 3 * (TIMES + 1)}
    assert among(counts(lab), expected) == expected


def test_patterns_that_count_nothing_are_named(lab):
    build(lab)
    said = record_calls(lab, "./prog", 0, option="--calls=libc.so,lnked")
    assert "'libc.so' matches only libc" in said
    assert "no library that was loaded matches 'lnked'" in said


def test_a_library_that_gives_no_notice_is_unknown(lab):
    build(lab, plugin_flags=["-nostartfiles", "-Wl,-z,nodelete"])
    said = record_calls(lab, "./prog", 300, *PLUGINS[:2], option="--calls=first")
    assert "calls not counted in libfirst.so: it has no _init" in said
    assert {calls for name, calls in counts(lab).items() if name.startswith("first_")} == {UNKNOWN}


def test_a_dependency_calls_a_library_before_that_has_started(lab):
    (lab.dir / "needed.c").write_text("""
        void first_exported(void);
        __attribute__((constructor)) static void early(void) { first_exported(); }""")
    lab.build(lab.dir / "needed.c", "-shared", "-fPIC", out="libneeded.so", **UNPROFILED)
    build(lab, plugin_flags=["-Wl,--no-as-needed", "-L.", "-lneeded", "-Wl,-rpath,$ORIGIN"])
    record_calls(lab, "./prog", 2, *PLUGINS[:2], option="--calls=first")
    expected = whole("first", 2) | {"first_exported": 2 * (TIMES + 1)}
    assert among(counts(lab), expected) == expected


def test_a_librarys_entry_point_is_a_function_like_any_other(lab):
    build(lab, plugin_flags=["-Wl,-e,first_entry"])
    record_calls(lab, "./prog", 1, *PLUGINS[:2], option="--calls=first")
    assert among(counts(lab), whole("first")) == whole("first")


def test_constructors_that_may_run_before_the_runtime_make_a_library_unknown(lab):
    build(lab, linked={**UNPROFILED, "libs": ["-nostartfiles"]})
    assert "liblinked.so: it has no _init" in record_calls(lab, "./prog", 0, option="--calls=linked")
    assert counts(lab)["linked_entry"] == UNKNOWN


def test_iconvs_modules_are_left_alone(lab):
    (lab.dir / "converts.c").write_text("""
        #include "load.h"
        #include <iconv.h>
        int main(void) {
            const char *sets[] = {"KOI8-R", "CP1251", "ISO-8859-2", "ISO-8859-5", "CP850", "EUC-JP"};
            for (int i = 0; i < 30; i++)
                REQUIRE(iconv_close(iconv_open(sets[i % 6], "UTF-8")) == 0);
        }""")
    lab.build(lab.dir / "converts.c", **UNPROFILED)
    assert "not counted" not in record_calls(lab, "./prog", option="--calls=*")
    assert counts(lab)["iconv_open"] == 30


@pytest.mark.parametrize("plugins", [PLUGINS[:2], PLUGINS[:2] * 2, PLUGINS], ids=["gone", "back", "replaced"])
def test_a_library_that_is_unloaded_unseen_is_unknown(lab, plugins):
    build(lab)
    (lab.dir / "bypass.c").write_text("""
        #include <dlfcn.h>
        int libcs_dlclose(void *handle) {
            return ((int (*)(void *))dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlclose"))(handle);
        }""")
    flags = [str(lab.dir / "bypass.c"), "-Ddlclose=libcs_dlclose"]
    lab.build("counting/loads.c", *flags, pg=False, libs=["-L.", "-llinked", "-Wl,-rpath,$ORIGIN"])
    said = record_calls(lab, "./prog", 1, *plugins, option="--calls=first,second")
    assert "calls not counted in libfirst.so: it was unloaded without" in said
    found = counts(lab)
    assert found.get("first_entry", UNKNOWN) == found.get("second_entry", UNKNOWN) == UNKNOWN


def test_a_pattern_may_be_the_path_of_a_file(lab):
    build(lab)
    (lab.dir / "libfirst.so").rename(lab.dir / "lib[1].so")
    option = f"--calls=./liblinked.so,{lab.dir}/lib[1].so"
    record_calls(lab, "./prog", 1, "./lib[1].so", "first_entry", option=option)
    expected = whole("linked") | whole("first")
    assert among(counts(lab), expected) == expected


def test_the_programs_own_fnmatch_is_not_called(lab):
    build(lab)
    (lab.dir / "own.c").write_text("int fnmatch(void) { __builtin_trap(); }")
    flags = [str(lab.dir / "own.c"), "-rdynamic"]
    lab.build("counting/loads.c", *flags, pg=False, libs=["-L.", "-llinked", "-Wl,-rpath,$ORIGIN"])
    record_calls(lab, "./prog", 0, option="--calls=linked")
    assert among(counts(lab), whole("linked")) == whole("linked")
