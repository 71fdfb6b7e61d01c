"""Binaries that are stripped, moved, rebuilt, or of another architecture."""

import os
import re

import pytest
from support.command import addresses, column, gmon2, refusal, report, write_gmon


def rebuild(lab):
    lab.build("command/callers.c", "-DEXTRA_CODE", libs=[])


def split_debug_file(lab, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    lab.run("objcopy", "--only-keep-debug", "--compress-debug-sections", "prog", path)
    lab.run("strip", "-p", "prog")


def assert_has_names_and_lines(lab, **options):
    rows = report(lab, "--exe", "prog", "--by", "line", **options)
    assert rows["spin_ms"]["file"].endswith("load.h")
    assert "(callers.c:" in gmon2(lab, "gprof", "-b", "-l", "prog", **options).stdout


def test_debug_file_by_link(glibc_run):
    split_debug_file(glibc_run, glibc_run.dir / "prog.debug")
    glibc_run.run("objcopy", "-p", "--add-gnu-debuglink=prog.debug", "prog")
    assert_has_names_and_lines(glibc_run)


def test_debug_file_by_build_id(glibc_run):
    build_id = re.search(r"Build ID: (\w+)", glibc_run.run("readelf", "-n", "prog").stdout)[1]
    store = glibc_run.dir / "store"
    split_debug_file(glibc_run, store / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    assert_has_names_and_lines(glibc_run, env={"GMON2_DEBUG_DIR": str(store)})


@pytest.mark.parametrize("command", [["report", "--exe", "prog"], ["gprof", "prog"]])
def test_gmon_file_with_the_wrong_binary(glibc_run, command):
    glibc_run.run("strip", "prog")
    assert "prog is stripped" in refusal(glibc_run, *command)
    rebuild(glibc_run)
    assert "was rebuilt since the run" in refusal(glibc_run, *command)
    (glibc_run.dir / "prog").write_text("#!/bin/sh\n")
    assert "not an ELF program" in refusal(glibc_run, *command)
    (glibc_run.dir / "prog").unlink()
    assert "No such file" in refusal(glibc_run, *command)


def test_a_librarys_own_gmon_file_is_the_default_for_it(lab):
    lab.build_plugin("libp.so.1")
    leaf = addresses(lab, "libp.so.1")["plugin_leaf"]
    write_gmon(lab.dir / "gmon.out", {1 << 30: 1})
    write_gmon(lab.dir / "libp.so.1.gmon.out", arcs=[(leaf, leaf, 7)])
    assert column(report(lab, "--exe", "./libp.so.1"), "calls") == {"plugin_leaf": 7}
    assert "plugin_leaf" in gmon2(lab, "gprof", "-b", "libp.so.1").stdout


def test_a_newer_binary_that_fits_gets_a_warning(glibc_run):
    os.utime(glibc_run.dir / "gmon.out", (0, 0))
    assert "newer than the profile" in gmon2(glibc_run, "report", "--exe", "prog").stderr


def test_the_runtimes_profile_needs_the_binary_that_ran(lab):
    lab.build("command/callers.c")
    lab.run("./prog", env={"GMON2_PROFILE": "run.pb"})
    (lab.dir / "prog").rename(lab.dir / "kept")
    assert "No such file" in gmon2(lab, "report", "run.pb").stderr
    rebuild(lab)
    assert "was rebuilt since the run" in gmon2(lab, "report", "run.pb").stderr
    assert {row["name"] for row in report(lab, "run.pb").values() if row["module"] == "prog"} == {"[prog]"}
    assert "was rebuilt since the run" in refusal(lab, "report", "--exe", "prog", "run.pb")
    assert report(lab, "--exe", "kept", "run.pb")["leaf"]["calls"] == 1000


def test_a_recorded_profile_outlives_its_binary(recorded):
    rebuild(recorded)
    assert report(recorded)["leaf"]["calls"] == 1000
    assert "was rebuilt since the run" in gmon2(recorded, "report").stderr
    assert report(recorded, "--by", "line")["spin_ms"]["file"].endswith("load.h")


def test_stripped_functions_are_not_charged_to_an_exported_neighbour(lab):
    lab.build("command/callers.c", "-Wl,--export-dynamic-symbol=leaf", libs=[])
    work = addresses(lab)["work"]
    lab.run("strip", "prog")
    gmon2(lab, "record", "./prog")
    assert next(iter(report(lab))) == f"prog+{work:#x}"
    assert "is stripped" in gmon2(lab, "report").stderr
    assert gmon2(lab, "diff", "gmon2.pb", "gmon2.pb").stderr.count("prog is stripped") == 1


TARGETS = [
    ("i686-linux-gnu", "I", "<"),
    ("arm-linux-gnueabihf", "I", "<"),
    ("s390x-linux-gnu", "Q", ">"),
    ("sparc64-linux-gnu", "Q", ">"),
]


@pytest.mark.cross
@pytest.mark.parametrize("target, pointer, order", TARGETS)
def test_other_architectures(lab, target, pointer, order):
    names = ["_start", "caller", "callee.part.0", "last"]
    source = "".join(f".type {name},%function\n{name}: .skip 32\n" for name in names)
    lab.run(f"{target}-as", "-o", "prog.o", input=f".text\n.globl _start\n{source}")
    lab.run(f"{target}-ld", "-o", "prog", "prog.o")
    at = addresses(lab)
    arcs = [(at["caller"] + 8, at["callee.part.0"], 2**32 - 1)]
    write_gmon(lab.dir / "one", {at["callee.part.0"] + 4: 1500}, arcs, pointer=pointer, order=order)
    gmon2(lab, "merge", "-o", "gmon.out", "one", "one")
    rows = report(lab, "--exe", "prog")
    assert column(rows, "self") == {"callee.part.0": 3}
    assert column(rows, "calls") == {"callee.part.0": 2**33 - 2}
    for gprof in ("gprof", f"{target}-gprof"):
        text = gmon2(lab, "gprof", "-b", "-p", "prog", env={"GPROF": gprof}).stdout
        assert re.search(rf"3\.00 +{2**33 - 2} .* callee.part.0", text)
    assert "-endian program" in refusal(lab, "report", "--exe", "/bin/sh")
