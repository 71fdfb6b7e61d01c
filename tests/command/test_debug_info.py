"""Lines, inlined functions and names, wherever compilers and distributions put them."""

import functools
import http.server
import random
import re
import shutil
import threading

import pytest
from support.command import addresses, gmon2, report, report_rows, write_gmon
from support.lab import UNPROFILED
from support.paths import PROGRAMS
from support.pprof_reader import Module

SOURCE = PROGRAMS / "command/callers.c"
COSTLY_LINE = next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if "costly call" in line)
WHOLE_STACK = "main;costly;work;inlined_wait;spin_ms"


def assert_has_all_frames(ws, *arguments, **options):
    folded = gmon2(ws, "export", "--format", "folded", *arguments, **options).stdout
    assert f"{WHOLE_STACK} " in folded
    rows = report(ws, "--by", "line", *arguments, **options)
    assert (rows["costly"]["file"], rows["costly"]["line"]) == (str(SOURCE), COSTLY_LINE)
    assert rows["spin_ms"]["file"] == str(PROGRAMS / "load.h")


@pytest.mark.parametrize(
    "cc",
    [
        "gcc -gz",
        "gcc -gsplit-dwarf",
        "gcc -gsplit-dwarf -gdwarf-4",
        "gcc -flto",
        "gcc -gdwarf-2",
        "gcc -gdwarf64",
        "clang",
        "clang -gsplit-dwarf",
        "clang -ffunction-sections -fuse-ld=lld -Wl,--gc-sections",
    ],
)
def test_layouts(ws, cc):
    ws.build(SOURCE, cc=cc, **UNPROFILED)
    assert gmon2(ws, "record", "-q", "./prog", "0").stderr == ""
    assert_has_all_frames(ws)


def test_missing_split_file_costs_only_inlined_functions(ws):
    ws.build(SOURCE, "-gsplit-dwarf", **UNPROFILED)
    (split,) = ws.dir.glob("*.dwo")
    split.unlink()
    assert ".dwo files" in gmon2(ws, "record", "-q", "./prog").stderr
    assert report(ws, "--by", "line")["costly"]["line"] == COSTLY_LINE


@pytest.fixture
def shared_by_dwz(lab):
    """prog, whose DWARF is partly in common.debug, and the runtime's own profile of it."""
    lab.build(SOURCE)
    shutil.copy(lab.dir / "prog", lab.dir / "twin")
    lab.run("dwz", "-m", "common.debug", "prog", "twin")
    lab.run("./prog", env={"GMON2_PROFILE": "gmon2.pb"})
    return lab


def test_dwz(shared_by_dwz):
    assert_has_all_frames(shared_by_dwz)


def test_dwz_file_of_another_build_is_not_believed(shared_by_dwz):
    shared_by_dwz.build("command/regions.c", out="common.debug")
    assert "missing or of another build" in gmon2(shared_by_dwz, "report", "--inline").stderr
    assert report(shared_by_dwz, "--inline")["work"]["self"] > 0.1


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def debuginfod(lab):
    """Publishes a file on a server on loopback, and gives the variables that lead there."""
    root = lab.dir / "served"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()

        def publish(name, kind):
            folder = root / "buildid" / Module(lab.dir / name).build_id
            folder.mkdir(parents=True, exist_ok=True)
            (lab.dir / name).rename(folder / kind)
            return {
                "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                "DEBUGINFOD_CACHE_PATH": str(lab.dir / "cache"),
                "no_proxy": "*",
            }

        yield publish
        server.shutdown()


def test_debuginfod(shared_by_dwz, debuginfod):
    lab = shared_by_dwz
    lab.run("objcopy", "--only-keep-debug", "prog", "prog.debug")
    lab.run("strip", "prog")
    debuginfod("common.debug", "debuginfo")
    env = debuginfod("prog.debug", "debuginfo")
    assert "work" not in report(lab)
    assert_has_all_frames(lab, env=env)
    debuginfod("prog", "executable")
    assert_has_all_frames(lab, env=env)
    assert report(lab, env=env)["work"]["module"] == "prog"


@pytest.mark.parametrize("stripping", ["--strip-all", "--strip-debug"])
@pytest.mark.parametrize("place", [".debug/prog", "store/{dir}/prog", "symbols/prog"])
def test_debug_file_with_the_binarys_own_name(lab, stripping, place):
    lab.build(SOURCE)
    path = lab.dir / place.format(dir=lab.dir)
    path.parent.mkdir(parents=True)
    lab.run("objcopy", "--only-keep-debug", "prog", path)
    lab.run("objcopy", stripping, f"--add-gnu-debuglink={path}", "prog")
    lab.run("./prog", env={"GMON2_PROFILE": "gmon2.pb"})
    arguments = ["--exe", "symbols"] if place.startswith("symbols") else []
    assert_has_all_frames(lab, *arguments, env={"GMON2_DEBUG_DIR": "nowhere:store"})


def test_symbols_in_a_compressed_section(lab):
    lab.build(SOURCE, **UNPROFILED)
    lab.run("objcopy", "--only-keep-debug", "prog", "mini")
    lab.run("strip", "--strip-debug", "mini")
    lab.run("xz", "mini")
    lab.run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", "prog")
    gmon2(lab, "record", "-q", "./prog")
    assert next(iter(report(lab))) == "work"
    assert gmon2(lab, "report").stderr == ""


@pytest.mark.parametrize(
    "symbol, name, runtime",
    [
        ("_D4shop3sumFiZv", "shop.sum(int)", "none"),
        ("_RNvCs1234_4shop3sum", "shop::sum", "none"),
        ("_ZN4shop3sum17h0123456789abcdefE", "shop::sum", "none"),
        ("shop__sum__2", "shop.sum", "__gnat_initialize"),
        ("shop__sum", "shop__sum", "none"),
    ],
)
def test_languages(lab, symbol, name, runtime):
    lab.build(SOURCE, f"-Dwork={symbol}", f"-Dleaf={runtime}", **UNPROFILED)
    gmon2(lab, "record", "-q", "./prog")
    assert next(iter(report(lab))) == name
    (lab.dir / "prog").unlink()
    assert next(iter(report(lab))) == name


def test_damaged_dwarf_costs_no_time_and_no_name(lab):
    program = lab.build(SOURCE)
    whole, at = (lab.dir / program).read_bytes(), addresses(lab)
    write_gmon(lab.dir / "gmon.out", {at["work"] + offset: 1 for offset in range(0, 100, 2)})
    rows = [line.split() for line in lab.run("objdump", "-h", "prog").stdout.splitlines()]
    sections = [(int(row[5], 16), int(row[2], 16)) for row in rows if len(row) == 7 and "debug" in row[1]]
    chance = random.Random(16)
    for _ in range(100):
        damaged = bytearray(whole)
        for start, size in chance.choices(sections, k=chance.randint(1, 12)):
            damaged[start + chance.randrange(size)] = chance.randrange(256)
        (lab.dir / "prog").write_bytes(damaged)
        rows = report_rows(lab, "--exe", "prog", "--inline")
        assert "work" in {row["name"] for row in rows}
        assert sum(row["self"] for row in rows) == pytest.approx(0.05)


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-fcf-protection", "-Wl,-z,ibtplt"]])
def test_the_stub_and_resolver_of_an_ifunc_have_its_name(lab, flags):
    lab.build("command/own_ifunc.c", *flags, **UNPROFILED)
    stub = re.search(r"^(\w+) <\*ABS\*\+0x\w+@plt>:", lab.run("objdump", "-d", "prog").stdout, re.M)[1]
    write_gmon(lab.dir / "gmon.out", {int(stub, 16): 2, addresses(lab)["choose"] + 2: 1})
    assert list(report(lab, "--exe", "prog")) == ["vector_sum@plt", "vector_sum"]
