"""gmon2 merge."""

import random
from collections import Counter

import pytest
from support.command import addresses, column, gmon2, gmon2_json, refusal, report, write_gmon
from support.gmon_file import GmonFile
from support.paths import COMMAND
from support.pprof_writer import SyntheticProfile


def test_nothing_is_truncated_whatever_the_rates(glibc_run):
    lab, at = glibc_run, addresses(glibc_run)
    arcs = [(at["main"] + 8, at["leaf"], 2**32 - 1)]
    for rate in (100, 1000, 3000):
        write_gmon(lab.dir / f"at{rate}", {at["cheap"]: 60000}, arcs, [(at["leaf"], rate)], rate)
    gmon2(lab, "merge", "-o", "sum", "at100", "at1000", "at3000", "gmon.out")
    summed = lab.gprof("prog", "sum")
    assert summed.seconds["cheap"] == 600 + 60 + 20
    assert summed.seconds["work"] == lab.gprof(ours=False).seconds["work"]
    assert summed.calls["leaf"] == 3 * (2**32 - 1) + 1000
    assert lab.gmon("sum").blocks == [(at["leaf"], 4100)]


@pytest.mark.parametrize(
    "names",
    [
        "gmon.out libm.so.gmon.out",
        "liba.so.1.2.gmon.out.3 gmon.out.4 libb.so.gmon.out.3",
        "liba.so.gmon.out liba.so-0123abcd.gmon.out",
    ],
)
def test_files_of_a_program_and_its_libraries_are_not_summed(lab, names):
    for name in names.split():
        write_gmon(lab.dir / name, {4096: 1000})
    assert "different binaries" in refusal(lab, "merge", "-o", "sum", *names.split())
    assert not (lab.dir / "sum").exists()


def test_files_of_one_library_are_summed(lab):
    names = ["libm.so.6.gmon.out", "libm.so.6.gmon.out.1", "sum"]
    for name in names:
        write_gmon(lab.dir / name, {4096: 1000})
    gmon2(lab, "merge", "-o", "sum", *names)
    assert lab.gmon("sum").seconds == 3


def test_a_bin_past_gprofs_32_bits_lowers_the_rate(glibc_run):
    lab, at = glibc_run, addresses(glibc_run)
    write_gmon(lab.dir / "long", {at["work"]: 50000}, rate=1)
    write_gmon(lab.dir / "fine", {at["cheap"]: 45000}, rate=90000)
    gmon2(lab, "merge", "-o", "sum", "long", "fine")
    assert +lab.gprof("prog", "sum").seconds == {"work": 50000, "cheap": 0.5}


@pytest.mark.parametrize("pointer, order", [("Q", "<"), ("Q", ">"), ("I", "<"), ("I", ">")])
def test_random_files_sum_exactly(lab, pointer, order):
    chance = random.Random(pointer + order)
    seconds, calls, blocks = 0, Counter(), Counter()
    names = [str(number) for number in range(20)]
    for name in names:
        rate = chance.choice([7, 100, 997, 1000, 20000])
        samples = {chance.randrange(4096, 8192, 2): chance.randrange(2**16) for _ in range(30)}
        arcs = [(chance.randrange(1, 9), chance.randrange(1, 9), chance.randrange(2**32)) for _ in names]
        block = (chance.randrange(3), chance.randrange(2**32))
        write_gmon(lab.dir / name, samples, arcs, [block], rate, pointer, order)
        seconds += sum(samples.values()) / rate
        for caller, callee, count in arcs:
            calls[caller, callee] += count
        blocks[block[0]] += block[1]
    gmon2(lab, "merge", "-o", "sum", *names)
    summed = GmonFile(lab.dir / "sum", pointer, order)
    assert summed.seconds == pytest.approx(seconds, abs=1e-3)
    for caller, callee, count in summed.arcs:
        calls[caller, callee] -= count
    for address, count in summed.blocks:
        blocks[address] -= count
    assert not any(calls.values()) and not any(blocks.values())


def test_full_profiles_of_different_rates(lab):
    for name, period in (("a", 10**6), ("b", 250_000)):
        comments = ["calls: 3", "cpu total: 0.250 s", "sampler: perf"]
        profile = SyntheticProfile(period, comments=comments).time(["f", "main"], 250)
        profile.calls("main", "f", 3, thread_id=period, thread_name=name).write(lab.dir / name)
    gmon2(lab, "merge", "-o", "a", "a", "b")
    summed = gmon2_json(lab, "report", "a")
    assert summed["summary"] == ["calls: 6", "cpu total: 0.500 s", "sampler: perf"]
    assert (summed["sampled"], summed["calls"]) == (0.5, 6)
    threads = column(report(lab, "--by", "thread", "a"), "calls")
    assert threads == {"a (1000000)": 3, "b (250000)": 3}


def test_runs_at_different_addresses_are_summed(recorded):
    gmon2(recorded, "record", "-o", "second.pb", "./prog", "5")
    gmon2(recorded, "merge", "-o", "sum.pb", "gmon2.pb", "second.pb")
    assert report(recorded, "sum.pb")["leaf"]["calls"] == 1005


def test_thousands_of_ranks_make_no_more_stacks_than_a_few(lab):
    """What is held in memory is what is written."""
    for rank in range(2000):
        profile = SyntheticProfile(comments=[f"file: gmon.out.{rank}"])
        profile.time(["solve", "main"], 1, pid=rank + 1, thread_id=rank + 1, thread_name="solver")
        profile.write(lab.dir / f"rank{rank}")
    lab.run("sh", "-c", 'ulimit -n 32; exec "$0" merge -o sum rank*', COMMAND)
    assert column(report(lab, "--by", "thread", "sum"), "self") == {"solver": 2}
    assert (lab.dir / "sum").stat().st_size < 1000
