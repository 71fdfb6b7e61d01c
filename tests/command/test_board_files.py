"""gmon files as boards and other C libraries write them. Stock gprof is the measure."""

import struct

import pytest
from support.command import addresses, column, gmon2, refusal, report
from support.gprof import Report

FUNCTIONS, SIZE = 40, 256
LAYOUTS = [
    ("", "<", "Q"),
    pytest.param("arm-linux-gnueabihf-", "<", "I", marks=pytest.mark.cross),
    pytest.param("s390x-linux-gnu-", ">", "Q", marks=pytest.mark.cross),
]


class Board:
    """f0 to f39 in flash, and in_ram far from them."""

    def __init__(self, lab, tools="", order="<", pointer="Q"):
        self.lab, self.tools, self.order, self.pointer = lab, tools, order, pointer
        function = ".globl {0}\n.type {0},%function\n{0}: .fill {1},1,0\n.size {0},{1}\n".format
        flash = "".join(function(f"f{number}", SIZE) for number in range(FUNCTIONS))
        ram = function("in_ram", SIZE) + function("end_of_ram", 4)
        (lab.dir / "board.s").write_text(f'.text\n{flash}.section .ram,"ax"\n{ram}')
        lab.run(f"{tools}as", "board.s", "-o", "board.o")
        lab.run(f"{tools}ld", "-ef0", "-Ttext=0x10000", "--section-start=.ram=0x80000", "board.o", "-o", "prog")
        self.at = addresses(lab)

    def write(self, layout, samples, arcs=(), width=4, low=0x10000, high=0x14000, name="gmon.out", **head):
        bins = [0] * ((high - low) // width)
        for address, ticks in samples.items():
            bins[(address - low) * len(bins) // (high - low)] += ticks
        body = self.pack(f"{len(bins)}H", *bins)
        if layout == "gnu":
            fields = {"version": 1, "rate": 100, "unit": b"seconds", **head}
            start = self.pack("4sI12xBPPI", b"gmon", fields["version"], 0, low, high, len(bins))
            start += self.pack("I15sc", fields["rate"], fields["unit"], b"s")
            rest = [self.pack("BPPI", 1, *arc) for arc in arcs]
        else:
            version = self.pack("II12x", 0x51879, 100) if layout == "4.4bsd" else b""
            size = len(self.pack("PPI", 0, 0, 0) + version + body)
            start, rest = self.pack("PPI", low, high, size) + version, [self.pack("PPP", *arc) for arc in arcs]
        (self.lab.dir / name).write_bytes(start + body + b"".join(rest))

    def pack(self, fields, *values):
        return struct.pack(self.order + fields.replace("P", self.pointer), *values)

    def stock(self, *files):
        return Report(self.lab.run(f"{self.tools}gprof", "-b", "-p", "prog", *files).stdout)

    def seconds(self, *files):
        return column(report(self.lab, "--exe", "prog", *files), "self")


@pytest.mark.parametrize("layout", ["gnu", "4.4bsd", "old bsd"])
@pytest.mark.parametrize("tools, order, pointer", LAYOUTS)
def test_layouts(lab, layout, tools, order, pointer):
    board = Board(lab, tools, order, pointer)
    at = board.at
    board.write(layout, {at["f3"] + 8: 300, at["f9"] + 100: 50}, [(at["f1"] + 20, at["f3"] + 12, 7)], width=8)
    assert +board.stock().seconds == board.seconds() == {"f3": 3, "f9": 0.5}
    assert column(report(lab, "--exe", "prog", "--callers", "f3"), "calls") == {"f1": 7}
    gmon2(lab, "merge", "-o", "sum", "gmon.out", "gmon.out")
    assert +board.stock("sum").seconds == {"f3": 6, "f9": 1} and board.stock("sum").calls["f3"] == 14


@pytest.mark.parametrize("width", [6, 100, 600, 1500])
def test_a_wide_bin_is_shared_as_gprof_shares_it(lab, width):
    board = Board(lab)
    board.write("gnu", {board.at[f"f{n}"] + 2 * n: 100 * n for n in range(5, 30, 3)}, width=width)
    stock = +board.stock().seconds
    ours = board.seconds()
    for name in {*stock, *ours}:
        # gprof rounds the ends of a bin to two bytes.
        assert ours.get(name, 0) == pytest.approx(stock[name], abs=0.01 + 29 * 4 / width)
    assert sum(ours.values()) == pytest.approx(153)
    assert +Report(gmon2(lab, "gprof", "-b", "-p", "prog").stdout).seconds == stock
    gmon2(lab, "merge", "-o", "sum", "gmon.out")
    assert board.seconds("sum") == ours


def test_a_bin_of_many_functions_is_one_row_and_a_gap_takes_no_time(lab):
    board = Board(lab)
    board.write("gnu", {board.at["f20"]: 500, board.at["in_ram"]: 50}, width=4096, low=0x10080, high=0x80080)
    assert board.seconds() == {"f16..f32": 5, "in_ram": 0.5}
    assert "smaller range" in gmon2(lab, "report", "--exe", "prog").stderr
    gmon2(lab, "export", "-f", "gmon", "--exe", "prog", "-o", "exported")
    assert board.stock("exported").seconds["f20"] == pytest.approx(5 / 16, abs=0.011)


@pytest.mark.parametrize("layout", ["gnu", "4.4bsd"])
def test_a_histogram_of_the_whole_address_space(lab, layout):
    board = Board(lab)
    board.write(layout, {board.at["f3"]: 500}, width=2**62, low=0, high=2**64 - 1)
    assert board.seconds() == {"f0..end_of_ram": 5}


def test_files_of_different_ranges_and_layouts_add_up(lab):
    board = Board(lab)
    board.write("gnu", {board.at["f3"] + 128: 100}, width=64, name="a")
    board.write("4.4bsd", {board.at["f3"] + 128: 200}, width=32, low=0x10100, name="b")
    assert board.seconds("a", "b") == {"f3": 3}
    assert +Report(gmon2(lab, "gprof", "-b", "-p", "prog", "a", "b").stdout).seconds == {"f3": 3}
    gmon2(lab, "merge", "-o", "sum", "a", "b")
    assert +board.stock("sum").seconds == {"f3": 3}


@pytest.mark.parametrize("stray", [0x100, 0x90000])
def test_stray_samples_and_calls_cost_a_warning(lab, stray):
    board = Board(lab)
    arcs = [(board.at["f1"] + 8, callee, 1) for callee in (board.at["f3"], stray)]
    board.write("4.4bsd", {board.at["f3"]: 100, stray: 300}, arcs, low=0, high=0x90100)
    assert board.seconds() == {"f3": 1, "[prog]": 3}
    warnings = gmon2(lab, "report", "--exe", "prog").stderr
    assert "75.00% of the samples are outside" in warnings and "some calls lead outside" in warnings


def test_a_file_with_nothing_in_the_program_is_refused(lab):
    Board(lab).write("gnu", {0x90000: 300}, low=0x90000, high=0x90100)
    assert "another program's" in refusal(lab, "report", "--exe", "prog")


@pytest.mark.parametrize(
    "oddity", [{"version": 0}, {"unit": b""}, {"unit": b"Seconds        "}, {"width": 1}], ids=str
)
def test_odd_headers(lab, oddity):
    board = Board(lab)
    board.write("gnu", {board.at["f3"] + 8: 300}, **oddity)
    assert board.seconds() == {"f3": 3}


def test_a_histogram_without_a_rate_is_in_samples(lab):
    board = Board(lab)
    board.write("gnu", {board.at["f3"] + 8: 300}, rate=0)
    assert board.seconds() == {"f3": 300}
