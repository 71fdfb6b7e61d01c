"""gmon2 record."""

import os
import re
import shutil
import signal
import subprocess

import pytest
from support.command import column, gmon2, refusal, report
from support.lab import UNPROFILED
from support.paths import COMMAND, PREFIX
from support.tolerance import about


def test_summary_and_files(glibc_run):
    (glibc_run.dir / "gmon.out").unlink()
    scratch = glibc_run.dir / "100%p"
    scratch.mkdir()
    result = gmon2(glibc_run, "record", "--", "./prog", env={"TMPDIR": scratch.name})
    assert re.search(r"(?m)^spin_ms load.h:\d+ +\d+ +[\d.]+%$", result.stderr)
    assert sorted(path.name for path in glibc_run.dir.rglob("*")) == ["100%p", "gmon2.pb", "prog"]


def test_a_program_without_pg_has_time_and_no_calls(lab):
    lab.build("command/callers.c", **UNPROFILED)
    gmon2(lab, "record", "./prog")
    assert report(lab)["costly"]["total"] == about(0.15)
    assert column(report(lab), "calls") == {}


def test_streams_arguments_and_status_are_the_programs(lab):
    script = 'cat; echo "$@" "$LD_PRELOAD"; exit 42'
    words = ["record", "-q", "sh", "-c", script, "sh", "--", "-ox", "--help"]
    result = gmon2(lab, *words, input="in\n", env={"LD_PRELOAD": "libm.so.6"}, status=42)
    assert result.stdout.startswith("in\n-- -ox --help libm.so.6:/") and result.stderr == ""


def test_children_are_followed_even_past_the_programs_end(glibc_run):
    gmon2(glibc_run, "record", "sh", "-c", "./prog 1; ./prog 20 & ./prog 300 & exec true")
    assert report(glibc_run)["leaf"]["calls"] == 321
    gmon2(glibc_run, "export", "--format", "gmon", "-o", "gmon.out")
    assert glibc_run.gprof().calls["leaf"] == 321


def test_termination_is_passed_on_and_the_profile_kept(lab):
    command = [COMMAND, "record", "sh", "-c", "echo ready; read line"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=lab.dir, **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert "threads: 1" in gmon2(lab, "report", "--json").stdout


def test_the_users_start_setting_is_respected(glibc_run):
    gmon2(glibc_run, "record", "./prog", env={"GMON2_START": " OFF"})
    assert report(glibc_run) == {}


def test_a_static_program_is_run_and_explained(lab):
    lab.build("command/callers.c", "-static", **UNPROFILED)
    assert "statically linked" in refusal(lab, "record", "./prog", status=125)
    assert not (lab.dir / "gmon2.pb").exists()


def test_a_program_of_another_c_library_is_explained(lab):
    lab.build("command/callers.c", cc="musl-gcc", **UNPROFILED)
    assert "another architecture or C library" in refusal(lab, "record", "./prog", status=127)


def test_a_set_gid_program_is_explained(lab):
    groups = [12345] if os.geteuid() == 0 else sorted(set(os.getgroups()) - {os.getgid()})
    if not groups or os.statvfs(lab.dir).f_flag & os.ST_NOSUID:
        pytest.skip("cannot make a set-gid program here")
    program = shutil.copy(shutil.which("true"), lab.dir / "prog")
    os.chown(program, -1, groups[0])
    os.chmod(program, 0o2755)
    assert "set-gid" in refusal(lab, "record", "./prog", status=125)


def test_what_cannot_work_fails_before_the_run(glibc_run):
    assert "write ./ before" in refusal(glibc_run, "record", "prog", status=127)
    assert "Permission denied" in refusal(glibc_run, "record", "./gmon.out", status=126)
    assert "cannot write" in refusal(glibc_run, "record", "-o", "nowhere/p.pb", "echo", "ran")


def test_a_moved_installation_finds_its_runtime(glibc_run):
    moved = shutil.copytree(PREFIX, glibc_run.dir / "odd: prefix", symlinks=True)
    (glibc_run.dir / "link").symlink_to(moved / "bin/gmon2")
    maps = glibc_run.run("./link", "record", "cat", "/proc/self/maps").stdout
    assert f"{moved}/lib/libgmon2.so" in maps and str(PREFIX) not in maps
    shutil.rmtree(moved / "lib")
    assert "cannot find libgmon2" in glibc_run.run("./link", "record", "true", status=1).stderr


def test_the_systems_python(lab):
    gmon2(lab, "record", "/usr/bin/python3", "-c", "for i in range(3000000): i * i")
    assert report(lab)["_PyEval_EvalFrameDefault"]["total"] > 0.02


def test_the_systems_xz(lab):
    (lab.dir / "data").write_bytes(os.urandom(300_000).hex().encode())
    words = ["xz", "-c", "-T2", "--block-size=150000", "data"]
    assert gmon2(lab, "record", *words, text=False).stdout == lab.run(*words, text=False).stdout
    assert next(iter(report(lab, "--by", "module"))).startswith("liblzma")
    assert len(column(report(lab, "--by", "thread"), "self")) >= 2
