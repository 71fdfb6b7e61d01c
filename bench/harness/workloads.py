"""The real programs: how each is built, and what it is given to do."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .build import PLAIN, PROFILED, cached
from .debian import source_tree
from .paths import BENCH
from .process import Command, Failure, execute

DRIVERS = BENCH / "drivers"
SUBDIVISIONS = Path("/usr/share/iso-codes/json/iso_3166-2.json")


@dataclass(frozen=True)
class Workload:
    name: str
    # Shell commands that make ./program with $CFLAGS, from the Debian package in $SOURCE.
    recipe: str
    # For an amount of work, where 1 is about half a second of CPU.
    arguments: Callable[[float], Command]
    threads: int = 1
    package: str | None = None
    driver: Path | None = None
    # The part of the output that is the same in every run.
    stable_output: bytes = rb"(?s).+"

    def build(self, flags: tuple[str, ...]) -> Path:
        env = {"CFLAGS": " ".join(flags), "MAKEFLAGS": f"-j{os.cpu_count()}"}

        def follow_recipe(folder: Path) -> None:
            env["SOURCE"] = str(source_tree(self.package) if self.package else self.driver)
            execute(["sh", "-ec", self.recipe], folder, env)

        inputs = [self.recipe, *flags, self.driver.read_text() if self.driver else ""]
        return cached(self.name, inputs, follow_recipe) / "program"

    def plain(self, work: float) -> Command:
        return [self.build(PLAIN), *self.arguments(work)]

    def profiled(self, work: float) -> Command:
        return [self.build(PROFILED), *self.arguments(work)]

    def require_plain_result(self, outputs: Sequence[tuple[str, bytes]]) -> None:
        """Each comes with the name of its variant, and one is "plain"."""
        expected = re.findall(self.stable_output, dict(outputs)["plain"])
        for name, output in outputs:
            if not expected or re.findall(self.stable_output, output) != expected:
                raise Failure(f"{self.name} under {name} does not give the plain build's output")


def _times(count: int, work: float) -> int:
    return max(1, round(count * work))


# The two macros take the clock and addresses out of Lua's hashing and sorting.
_LUA_OBJECTS = """
    cp "$SOURCE"/src/* .
    make CFLAGS="$CFLAGS {} -DLUA_USE_POSIX '-Dluai_makeseed(L)=1' '-Dl_randomizePivot()=1'" \\
        liblua.a lua.o
"""


def _lua_arguments(work: float) -> Command:
    return ["-E", DRIVERS / "subdivisions.lua", SUBDIVISIONS, _times(3, work)]


def _xz_arguments(work: float) -> Command:
    text = source_tree("sqlite3") / "src"
    files = [text / f"{name}.c" for name in ("btree", "select", "vdbe", "pager", "os_unix")]
    return ["-T2", "--block-size=64KiB", "--stdout", *(files * _times(1, work))]


def _json(name: str, level: str, passes: int) -> Workload:
    return Workload(
        name,
        f'g++ $CFLAGS {level} -pthread "$SOURCE" -o program',
        lambda work: [SUBDIVISIONS, _times(passes, work)],
        threads=2,
        driver=DRIVERS / "subdivisions.cpp",
    )


LUA = Workload(
    "lua",
    _LUA_OBJECTS.format("") + "gcc $CFLAGS lua.o liblua.a -lm -o program",
    _lua_arguments,
    package="lua5.4",
)
LUA_SO = Workload(
    "lua-so",
    _LUA_OBJECTS.format("-fPIC")
    + """
    gcc $CFLAGS -shared -Wl,--whole-archive liblua.a -Wl,--no-whole-archive -lm -o liblua.so
    gcc $CFLAGS lua.o -L. -llua '-Wl,-rpath,$ORIGIN' -o program
    """,
    _lua_arguments,
    package="lua5.4",
)
SQLITE = Workload(
    "sqlite",
    """
    CFLAGS= "$SOURCE"/configure --disable-tcl
    CFLAGS= make sqlite3.c
    gcc $CFLAGS -I. -pthread sqlite3.c "$SOURCE"/test/speedtest1.c -lm -o program
    """,
    lambda work: ["--memdb", "--verify", "--size", _times(15, work)],
    package="sqlite3",
    stable_output=rb"Verification Hash.*",
)
# Left to itself, xz closes stderr before the profilers print their summaries there.
XZ = Workload(
    "xz",
    """
    "$SOURCE"/configure --disable-shared --disable-nls --disable-sandbox
    make -C src/liblzma
    make -C src/xz CPPFLAGS=-Dfclose=fflush
    cp src/xz/xz program
    """,
    _xz_arguments,
    threads=2,
    package="xz-utils",
)
JSON = _json("json", "-O2", 16)
JSON_O0 = _json("json-O0", "-O0", 1)

ALL = [LUA, LUA_SO, SQLITE, XZ, JSON, JSON_O0]
