"""Where the benchmarks find and keep things."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCH = ROOT / "bench"
BUILD = ROOT / "build" / "bench"
PREFIX = BUILD / "prefix"
LIBRARY = PREFIX / "lib" / "libgmon2.so"
COMMAND = PREFIX / "bin" / "gmon2"
CACHE = Path(os.environ.get("GMON2_BENCH_CACHE") or ROOT / "build" / "bench-cache").resolve()
GPROF = os.environ.get("GPROF") or "gprof"
