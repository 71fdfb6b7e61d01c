"""What is installed beside the command, and building without it."""

import json
import os
import re

import pytest
from support.command import gmon2
from support.paths import PREFIX, ROOT
from support.server import serving

COMMANDS = ["record", "report", "annotate", "merge", "diff", "export", "flame"]


def complete(lab, *words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _gmon2; echo "${COMPREPLY[@]}"'
    completion = PREFIX / "share/bash-completion/completions/gmon2"
    return lab.run("bash", "-c", script, completion, PREFIX / "bin/gmon2", *words).stdout.split()


def test_completion(lab):
    assert complete(lab, "re") == ["record", "report"]
    assert complete(lab, "report", "--call") == ["--callers", "--callees"]
    assert complete(lab, "report", "--by", "m") == ["module"]
    assert complete(lab, "report", "--by", "=", "m") == ["module"]
    assert complete(lab, "diff", "--only-wait", "lock,fi") == ["lock,file"]
    assert complete(lab, "export", "--format", "f") == ["folded"]
    assert "printf" in complete(lab, "record", "-o", "out.pb", "--", "print")
    assert complete(lab, "record", "--calls", "=", "lzma", "--wa") == ["--wall"]
    assert "printf" in complete(lab, "record", "--calls", "=", "lzma", "print")
    assert complete(lab, "record", "ls", "--no") == []


def test_completion_offers_the_processes_that_have_the_runtime(lab):
    lab.build("command/server.c")
    with serving(lab) as server:
        offered = complete(lab, "record", "--pid", "")
    assert str(server.pids[0]) in offered and str(os.getpid()) not in offered


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_option(lab, command):
    page = lab.run("man", "--warnings", "-l", PREFIX / "share/man/man1/gmon2.1", env={"MANWIDTH": "500"})
    assert page.stderr == ""
    options = set(re.findall(r"--[a-z-]+", gmon2(lab, command, "--help").stdout))
    for text in (page.stdout, (ROOT / "docs/command.md").read_text()):
        assert options <= set(re.findall(r"--[a-z-]+", text))


def test_without_libbfd_the_runtime_is_built_alone(lab):
    (lab.dir / "bfd.h").write_text("#error as if libbfd were not installed\n")
    setup = ["meson", "setup", f"-Dc_args=-I{lab.dir}"]
    lab.run(*setup, "alone", ROOT)
    installed = " ".join(json.loads(lab.run("meson", "introspect", "--installed", "alone").stdout).values())
    assert "libgmon2.so" in installed and "bin/gmon2" not in installed
    assert "bfd.h" in lab.run(*setup, "-Dcommand=enabled", "insisting", ROOT, status=1).stdout
