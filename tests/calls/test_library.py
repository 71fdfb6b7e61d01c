"""What is installed, and what it exposes to a program."""

import re

import pytest
from support.paths import LIBDIR, PREFIX, SHARED_LIBRARY

ARCHIVE = LIBDIR / "libgmon2.a"
GLIBC_INTERFACE = {"monstartup", "__monstartup", "moncontrol", "_mcleanup", "_mcount"}


def defined_symbols(lab, *arguments):
    listing = lab.run("nm", "--defined-only", "--extern-only", *arguments).stdout
    rows = (line.split() for line in listing.splitlines())
    return {row[2].partition("@")[0] for row in rows if len(row) == 3 and row[1] != "A"}


def libc_symbols(lab):
    def find(name):
        return lab.run("gcc", f"-print-file-name={name}").stdout.strip()

    return defined_symbols(lab, "-D", find("libc.so.6")) | defined_symbols(lab, find("libc.a"))


@pytest.mark.parametrize("library", [("-D", SHARED_LIBRARY), (ARCHIVE,)], ids=["shared", "archive"])
def test_exports_only_libc_names_and_its_own(lab, library):
    exported = defined_symbols(lab, *library)
    assert exported >= GLIBC_INTERFACE | {"pthread_create", "thrd_create", "gmon2_thread_control"}
    assert {name for name in exported - libc_symbols(lab) if not name.startswith("gmon2_")} == set()


def test_depends_on_libc_alone(lab):
    dynamic = lab.run("readelf", "-d", SHARED_LIBRARY).stdout
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld")] == ["libc.so.6"]
    assert re.findall(r"\(SONAME\).*\[(.*)\]", dynamic) == ["libgmon2.so.0"]
    assert "TEXTREL" not in dynamic


def test_stack_stays_non_executable(lab):
    for binary in SHARED_LIBRARY, lab.build("calls/toolchain.c", "-static"):
        assert re.search(r"GNU_STACK.* RW ", lab.run("readelf", "-lW", binary).stdout)


@pytest.mark.parametrize(
    "compiler",
    ["gcc -xc -std=c89", "clang -xc -std=c17", "g++ -xc++ -std=c++98", "clang++ -xc++ -std=c++20"],
)
@pytest.mark.parametrize("headers", ["gmon2.h", "gmon2.h sys/gmon.h", "sys/gmon.h gmon2.h"])
def test_header_compiles_alone_and_beside_glibcs(lab, compiler, headers):
    source = "".join(f"#include <{header}>\n" for header in headers.split())
    source += "void pause_profile(void);\nvoid pause_profile(void) { moncontrol(0); }\n"
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{PREFIX}/include"]
    lab.run(*compiler.split(), *strict, "-c", "-", "-o", "unit.o", input=source)
    assert "U moncontrol\n" in lab.run("nm", "unit.o").stdout
