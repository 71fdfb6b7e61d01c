"""A release build from the tarball, under an unusual prefix, and the ways to find it."""

import shutil

import pytest
from support.paths import PROGRAMS
from support.shipping import (
    JOB,
    assert_command_works,
    assert_job_is_profiled,
    assert_runtime_works,
    compile_job,
)

BINDIR, LIBDIR, INCLUDEDIR = "tools/bin", "lib64", "headers/profiling"


@pytest.fixture(scope="session")
def prefix(once, source):
    def install(ws):
        places = [f"--bindir={BINDIR}", f"--libdir={LIBDIR}", f"--includedir={INCLUDEDIR}"]
        options = ["--buildtype=release", "--werror", "-Dcommand=enabled", "-Dtests=disabled"]
        ws.run("meson", "setup", "build", source, f"--prefix={ws.dir}/opt", *places, *options)
        ws.run("meson", "install", "-C", "build", timeout=900)
        shutil.rmtree(ws.dir / "build")

    return once(install) / "opt"


@pytest.fixture
def moved(ws, prefix):
    """The tests assert that nothing under the old prefix is used."""
    return shutil.copytree(prefix, ws.dir / "moved here", symlinks=True)


def test_runtime(ws, prefix):
    assert_runtime_works(ws, prefix / LIBDIR, prefix / INCLUDEDIR)


def test_command(ws, prefix):
    assert_command_works(ws, prefix / BINDIR / "gmon2", prefix / LIBDIR, prefix / INCLUDEDIR)


def test_command_through_a_link_to_a_moved_prefix(ws, moved):
    (ws.dir / "link").symlink_to(moved / BINDIR / "gmon2")
    assert_command_works(ws, "./link", moved / LIBDIR, moved / INCLUDEDIR)


def test_command_says_where_its_runtime_is_missing(ws, moved):
    shutil.rmtree(moved / LIBDIR)
    result = ws.run(moved / BINDIR / "gmon2", "record", "true", status=None)
    assert result.returncode != 0
    assert f"cannot find libgmon2.so.0 in {moved / LIBDIR}" in result.stderr


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_pkg_config(ws, prefix, linking):
    query = ["pkg-config", f"--{linking}", "--cflags", "--libs", "gmon2"]
    flags = ws.run(*query, env={"PKG_CONFIG_PATH": f"{prefix / LIBDIR}/pkgconfig"}).stdout.split()
    if linking == "static":
        compile_job(ws, "-pg", "-static", *flags)
        assert_job_is_profiled(ws)
    else:
        compile_job(ws, "-pg", *flags)
        assert_job_is_profiled(ws, env={"LD_LIBRARY_PATH": str(prefix / LIBDIR)})


def test_cmake_finds_a_moved_prefix(ws, prefix, moved):
    shutil.copytree(PROGRAMS / "shipping/cmake", ws.dir / "user")
    for name in JOB, PROGRAMS / "load.h":
        shutil.copy(name, ws.dir / "user")
    ws.run("cmake", "-GNinja", "-Suser", "-Bbuild", f"-DCMAKE_PREFIX_PATH={moved / LIBDIR}/cmake")
    commands = ws.run("cmake", "--build", "build", "--verbose").stdout
    assert str(moved / INCLUDEDIR) in commands and str(prefix) not in commands
    for target in "with_pg", "with_gmon2", "with_static":
        assert_job_is_profiled(ws, f"build/{target}")
    assert "libgmon2" not in ws.run("readelf", "-d", "build/with_static").stdout
