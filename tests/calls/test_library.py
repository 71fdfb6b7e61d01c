"""What is installed, and what it exposes to a program."""

import re

import pytest
from support.paths import PREFIX, SHARED_LIBRARY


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
