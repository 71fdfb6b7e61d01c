"""Behaviour of gprof that differs by version. Set GPROF to try another."""

import os
import re
import struct

from support.paths import PROGRAMS

GPROF = os.environ.get("GPROF", "gprof")
HEADER_SIZE, ARC_SIZE = 20, 1 + struct.calcsize("=QQI")


def test_leading_empty_arc_gives_gprof_lines_outside_the_histograms(ws):
    ws.build("shipping/lines.c")
    ws.run("./prog", env={"GMON2_SAMPLER": "off"})
    source = (PROGRAMS / "shipping/lines.c").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "/* the call */" in text)
    call_by_line = re.compile(rf" 7/7 +caller \(lines\.c:{line} ")

    written = (ws.dir / "gmon.out").read_bytes()
    (ws.dir / "without.out").write_bytes(written[:HEADER_SIZE] + written[HEADER_SIZE + ARC_SIZE :])
    by_line = ws.gprof(options=["-l"]).text
    assert call_by_line.search(by_line)
    assert ws.gprof().text == ws.gprof("prog", "without.out", ours=False).text

    without = ws.run(GPROF, "-b", "--no-demangle", "-l", "prog", "without.out", status=None).stdout
    version = re.search(r"(\d+)\.(\d+)", ws.run(GPROF, "--version").stdout)
    if tuple(map(int, version.groups())) < (2, 45):
        assert without == by_line
    else:
        assert not call_by_line.search(without), "this gprof no longer needs the empty arc"
