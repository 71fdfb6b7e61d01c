"""Ranks and processes: record under a launcher, --by process, and a row's spread over ranks."""

import os
import random
import shutil

import pytest
from support.command import addresses, column, gmon2, on_terminal, refusal, report, report_rows, write_gmon
from support.paths import COMMAND
from support.pprof_reader import PprofFile
from support.pprof_writer import SyntheticProfile

# On either side of the number of files whose stacks are kept apart.
FEW, MANY = 4, 40


def spread(least, mean, most, most_rank):
    in_ms = {"least": least, "mean": mean, "most": most}
    return {**{k: pytest.approx(ms / 1000, abs=1e-8) for k, ms in in_ms.items()}, "most_rank": most_rank}


def spread_of(times):
    most = max(times)
    return spread(min(times), sum(times) / len(times), most, times.index(most) if most else None)


def labels(rank):
    return {"pid": 100, "rank": str(rank), "command": f"./solver part{rank}"}


def write_job(lab, ranks):
    """Rank 2 is slow, and the others wait for it. Only rank 1 saves."""
    for rank in range(ranks):
        profile = SyntheticProfile(functions=("main", "solve", "wait", "save"))
        profile.calls("main", "solve", rank + 1, **labels(rank))
        profile.time(["solve", "main"], 900 if rank == 2 else 100, **labels(rank))
        profile.time(["wait", "main"], 0 if rank == 2 else 800, **labels(rank))
        if rank == 1:
            profile.time(["save", "main"], 40, **labels(rank), region="io", region_path="io")
        profile.write(lab.dir / f"rank{rank}")
    return [f"rank{rank}" for rank in range(ranks)]


@pytest.mark.parametrize("ranks", [FEW, MANY])
def test_the_slow_rank_shows(lab, ranks):
    files = write_job(lab, ranks)
    found = report(lab, *files)
    assert found["solve"]["self_over_ranks"] == spread(100, 100 + 800 / ranks, 900, 2)
    assert found["save"]["self_over_ranks"] == spread(0, 40 / ranks, 40, 1)
    assert found["main"]["self_over_ranks"] == spread(0, 0, 0, None)
    assert found["main"]["total_over_ranks"] == spread(900, 900 + 40 / ranks, 940, 1)
    assert report(lab, "--region", "io", *files)["save"]["self_over_ranks"] == spread(0, 40 / ranks, 40, 1)
    assert report(lab, "--by", "region", *files)["io"]["self_over_ranks"]["most_rank"] == 1


def test_the_table_has_the_spread_and_fits_a_terminal(lab):
    files = write_job(lab, FEW)
    lines = [line.split() for line in gmon2(lab, "report", *files).stdout.splitlines()]
    assert "self s % total s % least mean most rank calls function".split() in lines
    assert "1.200 33.0 1.200 33.0 0.100 0.300 0.900 2 10 solve".split() in lines
    assert "0.900  0.910  0.940     1" in gmon2(lab, "report", "--sort", "total", *files).stdout
    shown = on_terminal(lab, "report", *files, columns=72).splitlines()
    assert max(map(len, shown)) <= 72 and any(line.endswith(" solve") for line in shown)


@pytest.mark.parametrize("seed", range(4))
def test_any_division_of_ranks_into_files_gives_the_same_spread(lab, seed):
    """A rank may have several files, and a file several ranks."""
    chance, names = random.Random(seed), ["a", "b", "c"]
    profiles = [SyntheticProfile(functions=names) for _ in range(MANY if seed else FEW)]
    times = {name: [0] * 25 for name in names}
    for rank in range(25):
        for name in ["a", *chance.choices(names, k=2)]:
            ms = chance.randrange(1, 50)
            times[name][rank] += ms
            near = (rank + chance.randrange(seed + 1)) % len(profiles)
            profiles[near].time([name], ms, **labels(rank))
    files = [each.write(lab.dir / f"f{number}") for number, each in enumerate(profiles)]
    chance.shuffle(files)
    found = report(lab, *files)
    assert {n: found[n]["self_over_ranks"] for n in names} == {n: spread_of(times[n]) for n in names}


@pytest.mark.parametrize("ranks", [FEW, MANY])
def test_processes_keep_their_rows_through_merges(lab, ranks):
    files = write_job(lab, ranks)
    gmon2(lab, "merge", "-o", "once", *files)
    gmon2(lab, "merge", "-o", "twice", "once")
    expected = [(n, 100, f"./solver part{n}", 0.94 if n == 1 else 0.9, n + 1) for n in range(ranks)]
    for source in files, ["twice"]:
        found = report_rows(lab, "--by", "process", *source)
        assert sorted((r["rank"], r["pid"], r["name"], r["self"], r["calls"]) for r in found) == expected
    merged = gmon2(lab, "report", "twice")
    assert ("least" in merged.stdout) == (ranks == FEW) != ("ranks' own files" in merged.stderr)


def test_what_a_sum_cannot_tell_is_said(lab):
    files = write_job(lab, MANY)
    assert "more than 32" in refusal(lab, "report", "--by", "process", "--region", "io", *files)
    with open(lab.dir / files[0]) as first:
        result = gmon2(lab, "report", "-", *files[1:], stdin=first)
    assert "second time" in result.stderr and "least" not in result.stdout


def test_a_profile_without_commands_has_its_process_too(known):
    (row,) = report_rows(known, "--by", "process")
    assert (row["name"], row["pid"], row["rank"], row["self"]) == ("[unnamed]", 7, None, 1)
    assert "self_over_ranks" not in report(known)["walk"]


def test_gmon_files_have_the_ranks_of_their_names(glibc_run):
    lab, leaf = glibc_run, addresses(glibc_run)["leaf"]
    files = ["gmon.out", "gmon.out.1", "gmon.out.2"]
    for name, ticks in zip(files, [100, 700, 400]):
        write_gmon(lab.dir / name, samples={leaf + 2: ticks})
    assert report(lab, "-e", "prog", *files)["leaf"]["self_over_ranks"] == spread(100, 400, 700, 1)
    by_process = report_rows(lab, "-e", "prog", "--by", "process", *files)
    assert [(row["name"], row["rank"]) for row in by_process] == [(files[n], n) for n in (1, 2, 0)]
    # As with GMON_OUT_PREFIX, whose numbers are process IDs.
    assert "self_over_ranks" not in report(lab, "-e", "prog", *files[1:])["leaf"]


def record_rank(lab, rank, *options):
    return gmon2(lab, "record", *options, "./prog", 10**rank, env={"FLUX_TASK_RANK": str(rank)})


def test_each_rank_under_record_has_a_file_and_report_finds_the_jobs(glibc_run):
    lab = glibc_run
    assert [bool(record_rank(lab, rank).stderr) for rank in range(3)] == [True, False, False]
    assert lab.written() == {"gmon.out", "gmon2.pb", "gmon2.pb.1", "gmon2.pb.2"}
    assert report(lab)["leaf"]["calls"] == 111
    by_process = report(lab, "--by", "process")
    assert {name: row["rank"] for name, row in by_process.items()} == {f"./prog {10**n}": n for n in range(3)}

    for rank in range(2):
        record_rank(lab, rank)
    assert report(lab)["leaf"]["calls"] == 11
    assert "1 of the files gmon2.pb.N are older" in gmon2(lab, "report").stderr
    gmon2(lab, "record", "./prog", 5)
    assert report(lab)["leaf"]["calls"] == 5 and gmon2(lab, "report").stderr == ""


def test_the_output_may_place_the_rank(glibc_run):
    record_rank(glibc_run, 1, "-o", "rank%r.pb")
    assert glibc_run.written() == {"gmon.out", "rank1.pb"}


def calls_by_file(lab):
    names = {path.name for path in lab.dir.iterdir()} - {"prog", "gmon.out"}
    return {name: PprofFile(lab.dir / name).calls("leaf") for name in names}


def test_a_name_for_each_rank_is_kept(glibc_run):
    names = ["x.0.pb", "x.1.pb", "third"]
    (glibc_run.dir / "third").touch()
    for _ in range(2):
        for rank, name in enumerate(names):
            record_rank(glibc_run, rank, "-o", name)
        assert calls_by_file(glibc_run) == {name: 10**rank for rank, name in enumerate(names)}


SHARED = {"run1": 1, "run1.1": 10, "run1.2": 100}


@pytest.mark.parametrize("order", ["012", "120", "201", "210012", "11210"])
def test_one_name_for_all_loses_no_rank(glibc_run, order):
    for rank in order:
        record_rank(glibc_run, int(rank), "-o", "run1")
    assert calls_by_file(glibc_run) == SHARED


def test_ranks_that_end_together_share_a_name(glibc_run):
    job = 'for n in $(seq 11 -1 0); do PMI_RANK=$n "$0" record -q -o all ./prog $((n + 1)) & done; wait'
    assert glibc_run.run("sh", "-c", job, COMMAND).stderr == ""
    assert calls_by_file(glibc_run) == {f"all.{n}" if n else "all": n + 1 for n in range(12)}


def test_a_rank_that_its_profile_does_not_show_keeps_off_a_shared_name(glibc_run):
    inner_job = ["env", "OMPI_COMM_WORLD_RANK=0", "./prog", 10]
    gmon2(glibc_run, "record", "-o", "all", *inner_job, env={"SLURM_PROCID": "1"})
    record_rank(glibc_run, 0, "-o", "all")
    assert calls_by_file(glibc_run) == {"all": 1, "all.1": 10}


@pytest.mark.parametrize("workers", [FEW, MANY])
def test_a_servers_workers_have_their_titles(lab, workers):
    lab.build("command/titles.c")
    gmon2(lab, "record", "./prog", workers, env={"PMI_RANK": "0"})
    calls = column(report(lab, "--by", "process"), "calls")
    assert calls.pop(f"./prog {workers}") == 1
    # Each also calls set_title, unless that was inlined.
    extra = calls["server: worker 1 of the pool"] - 1
    assert calls == {f"server: worker {n} of the pool": n + extra for n in range(1, workers + 1)}
    assert PprofFile(lab.dir / "gmon2.pb").calls("serve", by="rank") == {"0": sum(range(workers + 1))}


def test_a_path_that_is_not_utf8_is_stored_as_such_and_found_again(glibc_run):
    lab, name = glibc_run, os.fsdecode(b"caf\xe9 %41")
    shutil.copy(lab.dir / "prog", lab.dir / name)
    assert gmon2(lab, "record", "-q", f"./{name}").stderr == ""
    assert PprofFile(lab.dir / "gmon2.pb").mappings[0].path == f"{lab.dir}/caf%E9 %41"
    assert any(row["line"] for row in report_rows(lab, "--by", "line") if row["module"].startswith("caf"))


def test_merge_makes_an_old_profiles_strings_utf8(lab):
    name = os.fsdecode(b"caf\xe9")
    SyntheticProfile().time([name], 5, region=name, region_path=name).write(lab.dir / "old")
    gmon2(lab, "merge", "-o", "new", "old")
    assert PprofFile(lab.dir / "new").seconds("caf%E9", by="region") == {"caf%E9": 0.005}
    assert column(report(lab, "--region", name, "new"), "self") == {"caf%E9": 0.005}
