"""Builds the project, and the programs that are measured."""

import functools
import hashlib
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from .paths import BENCH, BUILD, CACHE, PREFIX, ROOT
from .process import Failure, output_of, progress

PLAIN = ("-O2", "-g")
PROFILED = (*PLAIN, "-pg")
_cache_lock = threading.RLock()


def project(extra_package_lists: Iterable[str]) -> None:
    lists = [path.name for path in (ROOT / "scripts" / "packages").glob("build*")]
    require = [str(ROOT / "scripts" / "require-packages"), *lists, "bench", *extra_package_lists]
    if subprocess.run(require, stdout=sys.stderr).returncode != 0:
        raise Failure("packages are missing")
    if not (BUILD / "build.ninja").exists():
        output_of(
            "meson", "setup", BUILD, ROOT, f"--prefix={PREFIX}", "--libdir=lib", "-Dtests=disabled"
        )
    output_of("meson", "install", "-C", BUILD, "--quiet")


@functools.cache
def compiler_version() -> str:
    return "gcc " + output_of("gcc", "-dumpfullversion").strip()


def cached(name: str, inputs: Iterable[str], fill: Callable[[Path], object]) -> Path:
    """A folder that `fill` has completed, made again only when one of the inputs changes."""
    digest = hashlib.sha256("\0".join([compiler_version(), *inputs]).encode()).hexdigest()
    folder = CACHE / f"{name}-{digest[:12]}"
    with _cache_lock:
        if not folder.exists():
            progress(f"preparing {name}")
            CACHE.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="unfinished-", dir=CACHE) as parent:
                unfinished = Path(parent) / name
                unfinished.mkdir()
                fill(unfinished)
                unfinished.rename(folder)
    return folder


def program(name: str, flags: Iterable[str] = PROFILED) -> Path:
    """Compiles bench/programs/NAME.c."""
    source = BENCH / "programs" / f"{name}.c"
    options = [*flags, "-std=gnu11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread"]
    texts = [path.read_text() for path in [source, *sorted(source.parent.glob("*.h"))]]

    def compile_into(folder: Path) -> None:
        output_of("gcc", *options, source, "-o", folder / name)

    return cached(name, [*options, *texts], compile_into) / name


def library(name: str, *flags: str) -> Path:
    return program(name, [*PLAIN, "-shared", "-fPIC", *flags])
