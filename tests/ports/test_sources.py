"""A port is its folder and nothing else, and it needs only libc."""

import json
import re

import pytest
from ports.targets import CROSS_TARGETS, TARGETS, case
from support.paths import ROOT

ARCHITECTURE_MACRO = re.compile(r"__(x86_64|i386|aarch64|arm|thumb|riscv|powerpc|PPC|s390|sparc|LP64)")


def test_the_runtime_names_no_architecture():
    sources = list((ROOT / "lib").rglob("*.[ch]"))
    assert sources and not [path for path in sources if ARCHITECTURE_MACRO.search(path.read_text())]


def test_every_port_has_a_cross_file():
    families = {target.family for target in TARGETS.values()}
    assert {path.name for path in (ROOT / "arch").iterdir()} == families | {"generic", "x86_64"}


@pytest.mark.parametrize("build", [case(name) for name in TARGETS])
def test_the_library_needs_only_libc(ws, build):
    dynamic = ws.run("readelf", "-d", build[0].libdir / "libgmon2.so").stdout
    assert re.findall(r"NEEDED.*\[(.*?)\.so", dynamic) == ["libc"]
    assert "TEXTREL" not in dynamic


@pytest.mark.parametrize("build", [case(name) for name in CROSS_TARGETS])
def test_clang_tidy(ws, build):
    (target,) = build
    assert target.libdir.exists()
    commands = json.loads((target.build / "compile_commands.json").read_text())
    sources = {(target.build / command["file"]).resolve() for command in commands}
    own = [path for path in sources if path.suffix == ".c" and ROOT / "arch" in path.parents]
    own.append(ROOT / "lib/unwind/known_code.c")  # brings in registers.h, as the next does arch.h
    own.append(ROOT / "lib/os/process.c")
    includes = [f"-I{ROOT / folder}" for folder in ("lib", "include", f"arch/{target.family}")]
    flags = [f"--target={target.triple}", "-D_GNU_SOURCE", *includes]
    if target.family == "aarch64":
        own.append(ROOT / "tests/programs/ports/vector_frames.c")
        flags += ["-march=armv8-a+sve", f"-I{ROOT / 'tests/programs'}"]
    result = ws.run("clang-tidy", "--quiet", *own, "--", *flags, status=None)
    assert result.returncode == 0, result.stdout
