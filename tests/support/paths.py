"""Where scripts/test builds and installs."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = ROOT / "build" / "test"
PREFIX = BUILD / "prefix"
LIBDIR = PREFIX / "lib"
SHARED_LIBRARY = LIBDIR / "libgmon2.so"
COMMAND = PREFIX / "bin" / "gmon2"
