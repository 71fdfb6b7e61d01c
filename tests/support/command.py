"""Runs the gmon2 command, and writes gmon files for it."""

import json
import os
import pty
import struct
import subprocess
import termios

from .paths import COMMAND
from .workspace import clean_environment


def gmon2(ws, *arguments, **options):
    return ws.run(COMMAND, *arguments, **options)


def gmon2_json(ws, command, *arguments, **options):
    return json.loads(gmon2(ws, command, "--json", *arguments, **options).stdout)


def report_rows(ws, *arguments, **options):
    return gmon2_json(ws, "report", *arguments, **options)["rows"]


def report(ws, *arguments, **options):
    """The rows of gmon2 report, by name."""
    return {row["name"]: row for row in report_rows(ws, *arguments, **options)}


def folded_stacks(ws, *arguments):
    """The samples of each stack, which is spelt "outer;inner"."""
    lines = gmon2(ws, "export", "--format", "folded", *arguments).stdout.splitlines()
    return {stack: int(samples) for stack, samples in (line.rsplit(" ", 1) for line in lines)}


def column(rows, name):
    return {key: row[name] for key, row in rows.items() if row[name]}


def refusal(ws, *arguments, status=1, **options):
    """The message of a command that must fail and print no result."""
    result = gmon2(ws, *arguments, status=status, **options)
    assert result.stdout == ""
    return result.stderr


def on_terminal(ws, *arguments, columns=80, env=None, meanwhile=lambda: None):
    """All that the command shows on a terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = {name: value for name, value in clean_environment().items() if name != "COLUMNS"}
    environment |= {"NO_COLOR": "1", **(env or {})}
    process = subprocess.Popen(
        [COMMAND, *arguments], cwd=ws.dir, env=environment, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    meanwhile()
    shown = b""
    with process, open(ours, "rb", buffering=0) as terminal:
        try:
            while piece := terminal.read(4096):
                shown += piece
        except OSError:  # EIO: the other side is closed
            pass
    return shown.decode()


def addresses(ws, binary="prog"):
    lines = ws.run("nm", "--defined-only", binary).stdout.splitlines()
    return {name: int(address, 16) for address, _, name in map(str.split, lines)}


def write_gmon(path, samples=None, arcs=(), blocks=(), rate=1000, pointer="Q", order="<", unit="seconds"):
    """samples is {address: ticks}, arcs (caller, callee, count) and blocks (address, count)."""
    records = [struct.pack(f"{order}4sI12x", b"gmon", 1)]
    for address, ticks in (samples or {}).items():
        low = address & ~1
        fields = (0, low, low + 2, 1, rate, unit.encode(), b"s", ticks)
        records.append(struct.pack(f"{order}B{pointer * 2}II15scH", *fields))
    records += [struct.pack(f"{order}B{pointer * 2}I", 1, *arc) for arc in arcs]
    records += [struct.pack(f"{order}BI{pointer * 2}", 2, 1, *block) for block in blocks]
    path.write_bytes(b"".join(records))
    return path
