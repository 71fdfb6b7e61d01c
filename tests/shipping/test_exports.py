"""The exported symbols, against the committed list."""

import platform

import pytest
from support.paths import LIBDIR, ROOT, SHARED_LIBRARY


def listed(kind):
    lines = (ROOT / "tests/fixtures/exports.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {name for name, *limits in rows if not limits or {kind, platform.machine()} & set(limits)}


def defined_symbols(ws, *arguments):
    rows = map(str.split, ws.run("nm", "--defined-only", "--extern-only", *arguments).stdout.splitlines())
    # A name with a dot is the toolchain's, such as the anchor that all USDT probes share.
    return {row[2] for row in rows if len(row) == 3 and row[1] != "A" and not row[2].startswith("_.")}


@pytest.mark.parametrize(
    "kind, library", [("shared", ["-D", SHARED_LIBRARY]), ("archive", [LIBDIR / "libgmon2.a"])]
)
def test_exports_are_the_listed_ones_without_versions(ws, kind, library):
    assert defined_symbols(ws, *library) == listed(kind)


def test_the_list_takes_no_name_from_programs(ws):
    def in_libc(name, *options):
        path = ws.run("gcc", f"-print-file-name={name}").stdout.strip()
        return {symbol.partition("@")[0] for symbol in defined_symbols(ws, *options, path)}

    beyond_libc = listed("shared") - in_libc("libc.so.6", "-D") - in_libc("libc.a")
    assert {name for name in beyond_libc if not name.startswith(("gmon2_", "__"))} == set()
