"""The runtime, built with flags that distributions and SDKs set."""

import pytest
from ports.targets import TARGETS, Program
from support.paths import ROOT

pytestmark = pytest.mark.cross


def build_runtime(ws, target, *options):
    ws.run("meson", "setup", "build", ROOT, "--cross-file", target.file, "-Ddebug=false", *options)
    ws.run("meson", "compile", "-C", "build", timeout=600)
    return [f"-L{ws.dir}/build/lib", f"-Wl,-rpath,{ws.dir}/build/lib", "-lgmon2"]


def assert_counts_calls(ws, target, libs, **options):
    ws.build("ports/life.c", cc=target.gcc, libs=libs)
    program = Program(target, ws)
    program.run("threads", **options)
    assert program.gprof().calls["leaf"] == 400028


def test_power10_with_fortify_source_given_to_the_preprocessor(ws):
    target = TARGETS["ppc64le"]
    libs = build_runtime(ws, target, "-Dc_args=-mcpu=power10 -Wp,-D_FORTIFY_SOURCE=3")
    assert_counts_calls(ws, target, libs, env={"QEMU_CPU": "power10"})
    assert "_chk" not in ws.run("readelf", "-W", "--dyn-syms", "build/lib/libgmon2.so").stdout


def test_a_target_that_only_the_flags_name(ws):
    target = TARGETS["aarch64"]
    (ws.dir / "clang.ini").write_text("[binaries]\nc = 'clang'\n")
    flags = [f"-D{option}=-target {target.triple}" for option in ("c_args", "c_link_args")]
    assert_counts_calls(ws, target, build_runtime(ws, target, "--cross-file=clang.ini", *flags))


def test_a_processor_without_a_port_is_named(ws):
    (ws.dir / "other.ini").write_text("[host_machine]\ncpu_family = 'mips64'\n")
    files = ["--cross-file", TARGETS["i386"].file, "--cross-file=other.ini"]
    assert "no port to mips64" in ws.run("meson", "setup", "build", ROOT, *files, status=1).stdout
