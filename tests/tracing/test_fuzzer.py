"""The edge map and the fork server, as AFL++'s afl-showmap sees them."""

import pytest
from support.workspace import LINK_GMON2

INPUTS = {"digit": "1", "other_digit": "7", "letter": "x", "one": "G", "two": "GM", "three": "GMO"}


@pytest.fixture(params=["gcc", "clang", "static", "library"])
def parser(request, ws, coverage_flags):
    cc = "clang" if request.param == "clang" else "gcc"
    flags = ["-O0", *coverage_flags(cc)]
    if request.param == "library":
        library = ws.build("tracing/parser.c", *flags, "-shared", "-fPIC", out="libparser.so")
        ws.run("gcc", "-pg", library, *LINK_GMON2, "-o", "prog")
        return ws.dir / "prog"
    return ws.build("tracing/parser.c", *flags, *["-static"] * (request.param == "static"), cc=cc)


def single_map(ws, parser, text, status=0):
    ws.run("afl-showmap", "-q", "-r", "-o", "map", "--", parser, input=text, status=status)
    return (ws.dir / "map").read_text()


def test_maps_tell_branches_apart_with_and_without_the_fork_server(ws, parser):
    (ws.dir / "inputs").mkdir()
    for name, text in INPUTS.items():
        (ws.dir / "inputs" / name).write_text(text)
    served = ws.run("afl-showmap", "-r", "-i", "inputs", "-o", "maps", "--", parser)
    assert "fork server is up" in served.stdout + served.stderr
    maps = {name: (ws.dir / "maps" / name).read_text() for name in INPUTS}
    assert maps["digit"] == maps["other_digit"]
    assert len(set(maps.values())) == len(INPUTS) - 1 and all(maps.values())
    assert {name: single_map(ws, parser, text) for name, text in INPUTS.items()} == maps
    assert single_map(ws, parser, "GMON", status=2) not in maps.values()
    assert not list(ws.dir.glob("*gmon.out*"))

    assert ws.run(parser, input="GM").stderr == ""
    assert sum(len(ws.gmon(path.name).blocks) for path in ws.dir.glob("*gmon.out")) >= 5


def test_a_stale_map_is_named_and_the_profile_is_written(ws, coverage_flags):
    parser = ws.build("tracing/parser.c", "-O0", *coverage_flags())
    result = ws.run(parser, input="1", env={"__AFL_SHM_ID": "none"})
    assert "__AFL_SHM_ID=none names no map" in result.stderr
    assert ws.gprof().calls["parse"] == 1
