"""The full profile is written whenever gmon.out is, and no process overwrites another's."""

import signal

import pytest
from support.marks import both_links
from support.pprof_reader import PprofFile

PROGRAM = "full_profile/stacks.c"
ASKED = {"GMON2_PROFILE": "full.pb"}


@both_links
@pytest.mark.parametrize(
    "source, scenario, status",
    [
        ("exits", "by_exit", 3),
        ("exits", "by_posix_exit", 4),
        ("exits", "by_quick_exit", 6),
        ("exits", "by_last_thread", 0),
        ("signals", "aborts", -signal.SIGABRT),
        ("signals", "broken_pipe", -signal.SIGPIPE),
        ("signals", "stack_overflow_in_thread", -signal.SIGSEGV),
        ("exec", "succeeds execvp true", 0),
        ("exec", "fails execv missing", 0),
    ],
)
def test_every_ending_writes_it(lab, source, scenario, status, link):
    lab.build(f"endings/{source}.c", *link)
    profile, _ = lab.full_profile(*scenario.split(), status=status)
    assert profile.calls("leaf") == 1000
    assert lab.written() == {"gmon.out", "full.pb"}


def test_usual_dump_writes_it(lab):
    lab.build("endings/live.c")
    with lab.in_background("dumps_between_phases", env=ASKED) as program:
        assert program.read_line() == "0"
        assert PprofFile(lab.dir / "full.pb").calls("early") == 100
        program.finish()
    profile = PprofFile(lab.dir / "full.pb")
    assert (profile.calls("early"), profile.calls("late")) == (100, 200)


def test_named_dump_does_not(lab):
    lab.build("endings/live.c")
    with lab.in_background("dumps_between_phases", "snapshot", env=ASKED) as program:
        assert program.read_line() == "0"
        assert lab.written() == {"snapshot"}


def test_periodic_dump_writes_it(lab):
    lab.build("endings/live.c")
    env = {"GMON2_DUMP_EVERY": "0.1"}
    profile, _ = lab.full_profile("works_and_is_killed", env=env, status=-signal.SIGKILL)
    assert 23 <= profile.calls("late") <= 35


def test_reset_clears_it(lab):
    lab.build("endings/live.c")
    profile, _ = lab.full_profile("resets_between_phases")
    assert (profile.calls("early"), profile.calls("late")) == (1, 400)
    assert profile.seconds("spin_early") == 0 < profile.seconds("spin_late")


@pytest.mark.parametrize(
    "setting, parents, childs",
    [
        ("full.pb", "full.pb", "full.pb.{}"),
        ("%p.pb", "{}.pb", "{}.pb"),
        ("%r.pb", "0.pb", "0.pb.{}"),
    ],
)
def test_each_forked_child_has_its_own(lab, setting, parents, childs):
    lab.build("endings/fork.c")
    parent, *children = lab.play("three_workers", env={"GMON2_PROFILE": setting}).stdout.split()
    expected = {parents.format(parent): ({int(parent): 100}, {})}
    expected.update({childs.format(pid): ({}, {int(pid): 1000}) for pid in children})
    assert lab.written() == {"gmon.out", *expected}
    for name, counts in expected.items():
        profile = PprofFile(lab.dir / name)
        assert (profile.calls("in_parent", by="pid"), profile.calls("in_child", by="pid")) == counts


@pytest.mark.parametrize(
    "setting, rank, name",
    [
        ("full.pb", "0", "full.pb"),
        ("full.pb", "2", "full.pb.2"),
        ("%e-%r.pb", "2", "prog-2.pb"),
        ("%p.pb", "2", "{pid}.pb"),
    ],
)
def test_each_rank_has_its_own(lab, setting, rank, name):
    lab.build(PROGRAM)
    pid = lab.play("only_calls", env={"GMON2_PROFILE": setting, "PMI_RANK": rank}).stdout.strip()
    assert PprofFile(lab.dir / name.format(pid=pid)).calls("leaf") == 1000


def test_symlink_is_refused_and_gmon_out_is_still_written(lab):
    lab.build(PROGRAM)
    (lab.dir / "target").write_text("precious")
    (lab.dir / "full.pb").symlink_to("target")
    errors = lab.play("only_calls", env={**ASKED, "TMPDIR": str(lab.dir)}).stderr
    assert errors.startswith("libgmon2: cannot write") and "full.pb" in errors
    assert (lab.dir / "target").read_text() == "precious"
    assert lab.calls("leaf") == [1000]


def test_it_falls_back_to_the_start_directory(lab):
    lab.build("endings/places.c")
    assert f"wrote {lab.dir}/full.pb instead" in lab.play("removes_its_directory", env=ASKED).stderr
    assert PprofFile(lab.dir / "full.pb").calls("leaf") == 1000
