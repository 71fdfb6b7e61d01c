"""The linters, over every file in the repository."""

import json
import os
import shutil
import subprocess

import pytest
from support.paths import BUILD, PROGRAMS, ROOT


def tracked(*patterns):
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    return [name for name in names if (ROOT / name).is_file()]


def shell_scripts():
    def is_shell(name):
        first_line = (ROOT / name).read_bytes().partition(b"\n")[0]
        return first_line.startswith(b"#!") and first_line.endswith(b"sh")

    return sorted({*filter(is_shell, tracked()), *tracked("*.sh", "*.bash")})


def check(*command, env=None):
    result = subprocess.run(command, cwd=ROOT, env=env, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_clang_format():
    check("clang-format", "--dry-run", "--Werror", *tracked("*.c", "*.h", "*.cpp"))


# The files of another architecture are checked with that port's tests.
NATIVE_SOURCES = [
    name
    for name in tracked("*.c", "*.cpp")
    if not name.startswith("arch/") or name.split("/")[1] == os.uname().machine
    if name != "tests/programs/ports/vector_frames.c"
]
# With its usual 225,000 nodes for a function, the analyzer takes a third of the whole suite's time.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000"]
CLANG_TIDY = ["clang-tidy", "--quiet", *(f"--extra-arg={word}" for word in ANALYZER_BUDGET)]


@pytest.mark.parametrize("folder", sorted({os.path.dirname(name) for name in NATIVE_SOURCES}))
def test_clang_tidy(folder):
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    built = {(BUILD / command["file"]).resolve() for command in commands}
    for name in NATIVE_SOURCES:
        if os.path.dirname(name) != folder:
            continue
        if ROOT / name in built:
            lenient = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Qunused-arguments"]
            check(*CLANG_TIDY, "-p", BUILD, *lenient, name)
        else:
            standard = ["-std=c++17"] if name.endswith(".cpp") else []
            check(*CLANG_TIDY, name, "--", *standard, "-D_GNU_SOURCE", "-Iinclude", f"-I{PROGRAMS}")


def test_shellcheck():
    check("shellcheck", "--external-sources", *shell_scripts())


def test_python_outside_the_tests_is_fully_typed(tmp_path):
    sources = [name for name in tracked("*.py") if not name.startswith("tests/")]
    mypy = shutil.which("mypy", path=os.defpath) or "mypy"
    check(mypy, "--strict", f"--cache-dir={tmp_path}", *sources)


def test_eslint():
    # Only Debian's own node looks there unasked.
    check("eslint", "--format=unix", *tracked("*.js"), env={**os.environ, "NODE_PATH": "/usr/share/nodejs"})


def test_javascript_is_fully_typed():
    check("tsc", "--project", ".")


def test_clang_builds_without_warnings(ws):
    """scripts/test has already built with gcc and -Werror."""
    ws.run("meson", "setup", "clang", ROOT, "--werror", "-Dtests=enabled", env={"CC": "clang"})
    ws.run("meson", "compile", "-C", "clang", timeout=600)
