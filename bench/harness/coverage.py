"""Builds a program for counting basic blocks, with the flags that pkg-config offers."""

from pathlib import Path

from .build import PROFILED
from .paths import LIBRARY
from .process import execute, output_of


def program(source: Path, output: Path, *flags: str) -> Path:
    query = ["pkg-config", "--cflags", "--libs", "gmon2-coverage-gcc"]
    offered = execute(query, env={"PKG_CONFIG_PATH": str(LIBRARY.parent / "pkgconfig")})
    options = [*PROFILED, "-D_GNU_SOURCE", "-pthread", f"-Wl,-rpath,{LIBRARY.parent}"]
    output_of("gcc", *options, source, "-o", output, *flags, *offered.stdout.decode().split())
    return output
