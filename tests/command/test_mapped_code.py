"""A module is what was mapped, not what a path holds now."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support.command import column, gmon2, report
from support.lab import UNPROFILED
from support.paths import LIBDIR
from support.pprof_reader import PprofFile

PRELOADED = {"LD_PRELOAD": str(LIBDIR / "libgmon2.so.0"), "GMON2_PROFILE": "gmon2.pb", "GMON2_START": "always"}
NO_BUILD_ID = "-Wl,--build-id=none"


def record(lab, *command):
    return gmon2(lab, "record", "-q", "--", *command)


def run_directly(lab, *command):
    return lab.run(*command, env=PRELOADED)


BOTH_WAYS = pytest.mark.parametrize("profile", [record, run_directly])


def busy(lab, *arguments):
    """The functions with a good part of the time, and their modules."""
    rows = report(lab, *arguments)
    total = sum(row["self"] for row in rows.values())
    return {name: row["module"] for name, row in rows.items() if row["self"] > total / 8}


@pytest.fixture
def host(lab):
    lab.build("command/mapped.c", **UNPROFILED)
    lab.build("command/codec.c", "-shared", "-fPIC", out="libcodec.so", **UNPROFILED)
    (lab.dir / "plugins").mkdir()
    return lab


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-fuse-ld=lld"]])
def test_a_second_segment_of_code(lab, flags):
    lab.build("command/far_code.c", "-Wl,--section-start=.hot=0x4000000", *flags)
    lab.run("./prog", env={"GMON2_PROFILE": "gmon2.pb"})
    assert lab.gprof().calls["leaf"] == 1000
    assert lab.gprof().seconds["far_work"] > 0.03
    assert busy(lab) == busy(lab, "--exe", "prog", "gmon.out") == {"far_work": "prog"}
    assert report(lab)["leaf"]["calls"] == 1000
    assert PprofFile(lab.dir / "gmon2.pb").calls("leaf") == 1000


@BOTH_WAYS
@pytest.mark.parametrize(
    "scenario, module",
    [
        ("library_deleted", "libcodec.so"),
        ("library_closed_and_deleted", "libcodec.so"),
        ("library_in_memory", "memfd:codec"),
        ("library_in_memory_closed", "memfd:codec"),
    ],
)
def test_a_library_without_a_file_has_its_exported_names(host, profile, scenario, module):
    profile(host, "./prog", scenario)
    functions = busy(host)
    assert functions.pop("compress_all") == module
    assert functions in ({"inner_loop": module}, {f"[{module}]": module})


def test_record_has_the_lines_of_a_library_in_memory(host):
    record(host, "./prog", "library_in_memory")
    assert set(busy(host)) == {"compress_all", "inner_loop"}
    assert report(host, "--by", "line")["spin_ms"]["file"].endswith("load.h")


def test_a_deleted_library_is_found_by_its_build_id(host):
    shutil.copy(host.dir / "libcodec.so", host.dir / "plugins/other-name")
    run_directly(host, "./prog", "library_deleted")
    assert "only some of its functions have names" in gmon2(host, "report").stderr
    assert busy(host, "--exe", "plugins") == {"compress_all": "libcodec.so", "inner_loop": "libcodec.so"}


@BOTH_WAYS
@pytest.mark.parametrize("scenario", ["library_by_relative_path", "library_moved"])
def test_a_library_that_its_path_no_longer_leads_to(host, profile, scenario):
    if scenario == "library_by_relative_path":
        (host.dir / "libcodec.so").rename(host.dir / "plugins/libcodec.so")
        host.build_plugin("libcodec.so")
    profile(host, "./prog", scenario)
    assert set(busy(host)) == {"compress_all", "inner_loop"}


@BOTH_WAYS
def test_a_program_that_moves(host, profile):
    profile(host, "./prog", "rename_file", "prog", "plugins/prog")
    assert busy(host) == {"hot": "prog"}


@BOTH_WAYS
def test_a_program_started_by_the_loader(host, profile):
    loader = re.search(r"interpreter: (.*)\]", host.run("readelf", "-l", "prog").stdout)[1]
    profile(host, loader, "./prog", "stay")
    assert busy(host) == {"hot": "prog"}


def test_a_program_started_from_memory(host):
    record(host, "./prog", "run_from_memory")
    assert busy(host) == {"hot": "memfd:prog"}


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_record_names_the_build_that_ran(lab, flags):
    lab.build("command/mapped.c", *flags)
    lab.build("command/mapped.c", *flags, "-DHOT=new", out="next")
    record(lab, "./prog", "rename_file", "next", "prog")
    os.utime(lab.dir / "prog", (0, 0))
    assert busy(lab) == {"hot": "prog"}


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
@pytest.mark.parametrize("arguments", [["report"], ["report", "--exe", "prog"], ["gprof", "prog"]])
def test_a_rebuild_during_the_run_is_noticed(lab, flags, arguments):
    lab.build("command/mapped.c", *flags)
    lab.build("command/mapped.c", *flags, "-DHOT=new", "-falign-functions=64", out="next")
    shutil.copy(lab.dir / "prog", lab.dir / "kept")
    lab.run("./prog", "rename_file", "next", "prog", env={"GMON2_PROFILE": "gmon2.pb"})
    assert "was rebuilt since the run" in gmon2(lab, *arguments, status=None).stderr
    for name in "gmon.out", "gmon2.pb":
        assert gmon2(lab, "report", "--exe", "kept", name).stderr == ""


def test_stripping_keeps_the_layout_that_stands_for_a_build_id(lab):
    lab.build("command/mapped.c", NO_BUILD_ID, out="whole")
    lab.run("strip", "-o", "prog", "whole")
    lab.run("./prog", "stay", env={"GMON2_PROFILE": "gmon2.pb"})
    assert busy(lab, "--exe", "whole", "gmon2.pb") == {"hot": "whole"}


@pytest.mark.parametrize("linker", ["gold", "lld"])
def test_folded_functions_have_all_their_names(lab, linker):
    lab.build("command/folded.cpp", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all")
    record(lab, "./prog")
    folded = "sum_ages(long) | sum_prices(long) | sum_weights(long)"
    for _ in "with the binary", "without":
        assert column(report(lab), "calls") == {folded: 1, "Basket::Basket()": 1, "shop": 1, "main": 1}
        assert list(report(lab, "--callers", "sum_prices")) == ["Basket::Basket()"]
        assert "sum_ages | sum_prices | sum_weights" in gmon2(lab, "report").stdout
        (lab.dir / "prog").unlink(missing_ok=True)


@pytest.fixture
def generate(host):
    maps = []

    def run(profile, *formats):
        maps.extend(map(Path, profile(host, "./prog", "generate", *formats).stdout.split()))
        return maps

    yield run
    for path in maps:
        path.unlink(missing_ok=True)


def test_each_process_has_its_own_generated_code(host, generate):
    maps = generate(
        record,
        "%lx 40 JS:*first app.js:3:1\n",
        "0x%016lx 0x0000000000000040 int Second.run(int)\r\n",
        "%1$lx 40 replaced\nnonsense\n\n%1$lx 0 empty\n%1$lx 40\n%1$lx 40 third",
        "1000 10 elsewhere\n",
    )
    for path in maps:
        path.write_text("30000000 40 of_a_later_process\n")
    names = ["JS:*first app.js:3:1", "int Second.run(int)", "third", "[jit]"]
    assert busy(host) == dict.fromkeys(names, "[jit]")


@pytest.mark.parametrize("command", [["report"], ["gprof", "-b", "-p"]])
def test_a_generated_name_stays_text(host, generate, command):
    generate(record, "%lx 40 red\033[31m\tname\n")
    assert r"red\x1b[31m\x09name" in gmon2(host, *command).stdout


def test_a_second_mapping_of_the_programs_own_code(host):
    Path(record(host, "sh", "-c", "./prog map_own_code_again; true").stdout.strip()).unlink()
    assert busy(host) == {"count_down": "prog"}
    assert report(host, "--by", "line")["count_down"]["file"].endswith("mapped.c")


def test_the_second_mapping_is_still_known_when_a_window_is_written_again(host):
    script = "./prog map_own_code_again; sleep 3"
    result = gmon2(host, "record", "-q", "--duration", "1.5", "sh", "-c", script)
    Path(result.stdout.strip()).unlink()
    assert "without the idle processes" in result.stderr
    assert busy(host) == {"count_down": "prog"}


def test_the_runtimes_own_profile_reads_the_map_later(host, generate):
    (path,) = generate(run_directly, "%lx 40 script\n")
    (file,) = host.dir.glob("gmon2.pb.*")
    assert busy(host, file) == {"script": "[jit]"}
    assert gmon2(host, "report", file).stderr == ""
    os.utime(path, (0, file.stat().st_mtime + 60))
    assert "is newer than the profile" in gmon2(host, "report", file).stderr
    os.utime(path, (0, 0))
    assert "left by an earlier process" in gmon2(host, "report", file).stderr
    assert busy(host, file) == {"[jit]": "[jit]"}
