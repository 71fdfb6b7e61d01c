"""moncontrol, monstartup, _mcleanup and gmon2_thread_control."""

import re

import pytest
from support.tolerance import TRACE, about
from support.workspace import LINK_GMON2


@pytest.fixture
def control(lab):
    lab.build("calls/control.c")
    return lab


def profiles_in(directory):
    return sorted(path.name for path in directory.glob("*gmon*"))


@pytest.mark.parametrize("layout", ["-pie", "-static"])
@pytest.mark.parametrize(
    "scenario",
    [
        "does_not_nest",
        "off_at_exit",
        "from_handlers",
        "for_the_whole_process",
        "beside_a_busy_thread",
        "from_racing_threads",
        "one_thread_off",
        "thread_switch_ends_with_its_thread",
        "both_switches_must_be_on",
        "written_early",
        "started_twice",
    ],
)
def test_only_calls_made_while_on_are_counted(lab, scenario, layout):
    lab.build("calls/control.c", layout)
    profile = lab.profile(scenario)
    assert (profile.calls["shown"], profile.calls["hidden"]) == (100, 0)
    assert profile.seconds["busy_hidden"] == 0


def test_moncontrol_and_hooks_make_no_system_call(sampled):
    sampled.build("calls/control.c")
    profile = sampled.profile("between_markers", wrapper=["strace", "-o", "trace"])
    _, between, _ = re.split(r"getppid\(.*\n", (sampled.dir / "trace").read_text())
    assert re.sub(r"(?s)--- SIGURG.*?rt_sigreturn[^\n]*\n", "", between) == ""
    assert profile.calls["shown"] == 2000


def test_second_mcleanup_and_exit_write_nothing(control):
    assert control.play("written_twice").stderr == ""
    assert profiles_in(control.dir) == []


def test_monstartup_after_mcleanup_starts_afresh(sampled):
    sampled.build("calls/control.c")
    second = sampled.profile("started_afresh")
    first = sampled.gprof("prog", "first.out")
    assert (first.calls["hidden"], first.calls["shown"]) == (1, 0)
    assert (second.calls["hidden"], second.calls["shown"]) == (0, 100)
    assert second.seconds["busy_hidden"] == 0
    assert second.seconds["busy_shown"] == about(0.15)


def test_profile_goes_to_the_directory_current_at_exit(control):
    control.play("changes_directory")
    assert control.gprof("prog", "elsewhere/gmon.out").calls["shown"] == 100
    assert profiles_in(control.dir) == []


@pytest.mark.parametrize("prefix", ["run", "sub dir/100%p"])
def test_gmon_out_prefix(control, prefix):
    (control.dir / "sub dir").mkdir()
    pid = int(control.play("prints_pid", env={"GMON_OUT_PREFIX": prefix}).stdout)
    assert control.gprof("prog", f"{prefix}.{pid}").calls["shown"] == 100
    assert profiles_in(control.dir) == []


@pytest.mark.parametrize(
    "scenario",
    [
        "started_by_moncontrol",
        "started_by_monstartup",
        "started_by_underscored_monstartup",
        "started_after_the_thread",
    ],
)
def test_time_profile_without_pg(sampled, scenario):
    sampled.build("calls/control.c", pg=False)
    profile = sampled.profile(scenario)
    assert profile.seconds["busy_shown"] == about(0.15)
    assert profile.seconds["busy_hidden"] == 0
    assert profile.seconds["_start"] <= TRACE


def test_time_profile_of_a_static_program_without_pg(lab):
    lab.build("calls/control.c", "-static", pg=False)
    profile = lab.profile("started_by_moncontrol")
    assert profile.seconds["busy_shown"] == about(0.15)
    assert profile.seconds["busy_hidden"] == 0


@pytest.mark.parametrize("layout", ["-pie", "-static"])
@pytest.mark.parametrize("scenario", ["plain", "never_started"])
def test_program_that_never_starts_profiling_writes_nothing(lab, scenario, layout):
    lab.build("calls/control.c", layout, pg=False)
    assert lab.play(scenario).stderr == ""
    assert profiles_in(lab.dir) == []


@pytest.mark.parametrize("result", ["void", "int"])
def test_programs_own_declaration_of_moncontrol(lab, result):
    source = f"""{result} moncontrol(int);
        void work(void) {{}}
        int main(void) {{ work(); moncontrol(0); work(); return 0; }}"""
    lab.run("gcc", "-pg", "-xc", "-", "-o", "prog", *LINK_GMON2, input=source)
    assert lab.profile().calls["work"] == 1
