"""Builds of the runtime without the command, each with other compiler flags."""

import shutil

from support.paths import PROGRAMS
from support.shipping import JOB, assert_job_is_profiled, assert_runtime_works


def make_parent_project(ws, repository):
    shutil.copytree(PROGRAMS / "shipping/meson", ws.dir / "user")
    for name in JOB, PROGRAMS / "load.h":
        shutil.copy(name, ws.dir / "user")
    (ws.dir / "user/subprojects").mkdir()
    (ws.dir / "user/subprojects/libgmon2.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\n"
        "[provide]\ndependency_names = gmon2\n"
    )
    return ["meson", "setup", "build", "user", "--wrap-mode=forcefallback"]


def test_subproject_at_O0_under_a_global_pg(ws, repository):
    ws.run(*make_parent_project(ws, repository), "--buildtype=debug", env={"CC": "gcc"})
    ws.run("meson", "compile", "-C", "build", timeout=900)
    assert_job_is_profiled(ws, "build/shared")
    assert_job_is_profiled(ws, "build/static")
    assert not (ws.dir / "build/subprojects/libgmon2/gprof-compat/gmon2").exists()


def test_clang_refuses_a_global_pg(ws, repository):
    ws.run(*make_parent_project(ws, repository), env={"CC": "clang"})
    canary = "subprojects/libgmon2/packaging/refuse_pg/canary.o"
    assert canary in ws.run("ninja", "-C", "build", "-t", "query", "all").stdout
    assert "must not be compiled with -pg" in ws.run("ninja", "-C", "build", canary, status=1).stdout


def test_clang_at_Os_with_lto_and_without_libbfd_or_check(ws, source):
    (ws.dir / "bfd.h").write_text("#error as if libbfd were not installed\n")
    bare = {"PKG_CONFIG_LIBDIR": str(ws.dir), "PKG_CONFIG_PATH": "", "CMAKE": "false"}
    compiler = {"CC": "clang", "CC_LD": "lld", "CFLAGS": f"-I{ws.dir}"}
    options = [f"--prefix={ws.dir}/opt", "--libdir=lib", "--buildtype=minsize", "-Db_lto=true"]
    log = ws.run("meson", "setup", "build", source, *options, env=bare | compiler).stdout
    assert "dependency check found: NO" in log
    ws.run("meson", "install", "-C", "build", timeout=900)
    assert not (ws.dir / "opt/bin").exists()
    assert_runtime_works(ws, ws.dir / "opt/lib", ws.dir / "opt/include", cc="clang")
