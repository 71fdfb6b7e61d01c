"""Wrong files and wrong words get a message that names the cause."""

import gzip
import os
import random
import struct
import time

import pytest
from support.command import gmon2, on_terminal, refusal, write_gmon
from support.paths import COMMAND
from support.pprof_writer import SyntheticProfile

COMMANDS = ["record", "report", "annotate", "gprof", "merge", "diff", "export", "flame"]
GOOD = SyntheticProfile().time(["f", "main"], 1).encode()
GMON_HEADER = b"gmon\1" + bytes(15)

FILES = {
    "is empty": b"",
    "is not a profile": b"Flat profile:\n",
    "is a program": b"\x7fELF" + bytes(60),
    "truncated: it ends within a record": GMON_HEADER + b"\1" + bytes(7),
    "record of unknown type": GMON_HEADER + b"\x09" + bytes(40),
    "not gmon.out version 1": b"gmon\7" + bytes(40),
    "truncated: its compressed data": gzip.compress(GOOD)[:-9],
    "corrupt: its compressed data": gzip.compress(GOOD)[:-8] + bytes(8),
    "truncated or corrupt": GOOD[:-2],
    "go tool pprof": SyntheticProfile(types=(("alloc", "bytes"),)).encode(),
    "more than 1024 frames": SyntheticProfile().time(["f"] * 1025, 1).encode(),
    "nested more than 256 deep": SyntheticProfile().time(["f"], 1, region_path="a/" * 256 + "a").encode(),
    "path of more than 128 KiB": SyntheticProfile().time(["f"], 1, region_path="a" * 200000).encode(),
    "before its list of libraries": struct.pack("<7Q", 0, 3, 0, 10000, 0, 1, 5),
    "more than 2^63": SyntheticProfile().calls("a", "b", 2**62).calls("a", "c", 2**62).encode(),
}


@pytest.mark.parametrize("cause", FILES)
def test_bad_file(lab, cause):
    (lab.dir / "bad").write_bytes(FILES[cause])
    for command in (["report"], ["flame"], ["merge", "-o", "sum"], ["diff", "bad"]):
        message = refusal(lab, *command, "bad")
        assert message.startswith("gmon2: bad: ") and cause in message
    assert os.listdir(lab.dir) == ["bad"]


def refusal_within(lab, megabytes, name):
    return lab.run("prlimit", f"--as={megabytes << 20}", COMMAND, "report", name, status=1).stderr


def test_large_files_are_refused_in_little_memory(lab):
    with open(lab.dir / "sparse", "wb") as file:
        file.write(GOOD)
        file.truncate(2**30 + 1)
    assert "more than 1 GiB" in refusal_within(lab, 200, "sparse")
    (lab.dir / "packed").write_bytes(gzip.compress(GOOD) + gzip.compress(bytes(2**20)) * 1025)
    assert "more than 1 GiB" in refusal_within(lab, 1900, "packed")
    assert refusal_within(lab, 200, "packed") == "gmon2: out of memory\n"
    empty_strings = gzip.compress(b"\x32\0" * 10**6)
    (lab.dir / "many").write_bytes(gzip.compress(GOOD) + empty_strings * 51)
    assert "more than 50 million entries" in refusal_within(lab, 400, "many")


def test_missing_file(lab):
    assert "gmon2.pb: No such file or directory; 'gmon2 record" in refusal(lab, "report")
    assert "Is a directory" in refusal(lab, "report", ".")


def test_what_a_gmon_file_lacks(glibc_run):
    assert "--exe PROG" in refusal(glibc_run, "report")
    assert "no threads" in refusal(glibc_run, "report", "--exe", "prog", "--by", "thread")


def test_files_that_cannot_be_summed(known):
    write_gmon(known.dir / "time", {16: 1})
    write_gmon(known.dir / "faults", {16: 1}, unit="page-faults")
    write_gmon(known.dir / "narrow", {16: 1}, pointer="I")
    merge = ["merge", "-o", "sum", "time"]
    assert "cannot be summed" in refusal(known, *merge, "gmon2.pb")
    assert "measures page-faults" in refusal(known, *merge, "faults")
    assert "another architecture" in refusal(known, *merge, "narrow")


@pytest.mark.parametrize(
    "words",
    ["frobnicate", "record", "report --by colour", "report -n -1", "report --what", "merge a"]
    + ["diff a", "diff --fail-above 1,5 a b", "export", "export --format xml"],
)
def test_wrong_words(lab, words):
    assert "--help" in refusal(lab, *words.split(), status=2)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(lab, command):
    assert f"Usage:\n  gmon2 {command} " in gmon2(lab, command, "--help").stdout
    assert f"\n  {command} " in gmon2(lab, "--help").stdout


def test_output_that_cannot_be_written(known):
    assert "No space left" in refusal(known, "export", "-f", "folded", "-o", "/dev/full")
    assert "cannot write" in refusal(known, "flame", "-o", "nowhere/page.html")
    assert "binary file" in on_terminal(known, "export", "--format", "gmon")


def test_slow_work_shows_progress_on_a_terminal(known):
    os.mkfifo(known.dir / "slow")

    def feed_slowly():
        with open(known.dir / "slow", "wb") as pipe:
            time.sleep(0.6)
            pipe.write(GOOD)

    shown = on_terminal(known, "merge", "-o", "sum", "slow", "gmon2.pb", meanwhile=feed_slowly)
    assert "reading files: 2 of 2" in shown and shown.endswith("\r\033[K")


def test_damaged_profiles_crash_no_command(recorded):
    """The readers have a fuzzer of their own; this is for what they let through."""
    chance = random.Random(5)
    intact = gzip.decompress((recorded.dir / "gmon2.pb").read_bytes())
    # libc's debug file would make every run slow.
    intact = intact.replace(b"/libc.so", b"/none.so")
    commands = ["report --by line", "flame", "export -f callgrind", "export -f gmon", "gprof"]
    statuses = set()
    for _ in range(30):
        damaged = bytearray(intact)
        damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(7)
        (recorded.dir / "damaged").write_bytes(damaged)
        for command in commands:
            statuses.add(gmon2(recorded, *command.split(), "damaged", status=None, text=False).returncode)
    assert statuses == {0, 1}
