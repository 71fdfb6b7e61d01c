"""Code is shown in the file that it is written in."""

import os
import re
import shutil

import pytest
from support.command import addresses, gmon2, report, write_gmon
from support.paths import PROGRAMS

COVERAGE = ["-O0", "-fsanitize-coverage=trace-pc"]


@pytest.mark.parametrize("cc", ["gcc -gdwarf-4", "gcc -gdwarf-5", "gcc -gdwarf-5 -gz", "clang -gdwarf-5"])
def test_a_headers_function_that_comes_first(ws, cc):
    ws.build("command/header_first.c", *COVERAGE, cc=cc)
    ws.run("./prog")
    records = gmon2(ws, "export", "--format", "lcov", "--exe", "prog").stdout.split("SF:")[1:]
    functions = {record.split("\n")[0]: re.findall(r"^FNDA:1,(.*)", record, re.M) for record in records}
    folder = PROGRAMS / "command"
    assert {os.path.normpath(path): names for path, names in functions.items()} == {
        str(folder / "first.h"): ["triple"],
        str(folder / "header_first.c"): ["main"],
    }

    shutil.copytree(folder, ws.dir / "src")
    ws.run(*cc.split(), "-pg", "src/header_first.c", "-o", "prog")
    write_gmon(ws.dir / "gmon.out", {addresses(ws)["triple"] + 2: 100})
    assert report(ws, "--exe", "prog", "--by", "line")["triple"]["file"] == f"{ws.dir}/src/first.h"


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_no_line_of_a_template_is_given_to_its_user(ws, cc):
    source = ws.dir / "short.cpp"
    source.write_text(
        "#include <algorithm>\n#include <vector>\n"
        "int main() { std::vector<int> v(99); std::sort(v.begin(), v.end()); }\n"
    )
    ws.run(ws.build(source, *COVERAGE, cc=cc))
    records = gmon2(ws, "export", "--format", "lcov", "--exe", "prog").stdout.split("SF:")
    (own,) = [record for record in records if record.startswith(str(source))]
    assert re.findall(r"^DA:(\d+),", own, re.M) == ["3"]
