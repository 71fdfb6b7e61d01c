"""gmon2_dump, gmon2_reset, GMON2_DUMP_SIGNAL and GMON2_DUMP_EVERY."""

import errno
import signal
import time

import pytest
from support.fixtures import SAMPLERS
from support.marks import both_links
from support.tolerance import about

PROGRAM = "endings/live.c"
PHASES = ["early", "late"]


def rows(result):
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


@both_links
@pytest.mark.parametrize("path", [[], ["snapshot"]], ids=["usual", "named"])
def test_dump_writes_what_is_recorded_so_far(lab, path, link):
    lab.build(PROGRAM, *link)
    with lab.in_background("dumps_between_phases", *path) as program:
        assert program.read_line() == "0"
        program.await_meeting()
        assert lab.written() == set(path or ["gmon.out"])
        assert lab.calls(*PHASES, files=path) == [100, 0]
        program.finish()
    assert lab.calls(*PHASES) == [100, 200]


@pytest.mark.parametrize(
    "path, error",
    [
        ("missing/snapshot", errno.ENOENT),
        ("prog/snapshot", errno.ENOTDIR),
        ("folder", errno.EISDIR),
        ("link", errno.ELOOP),
        ("/dev/full", errno.ENOSPC),
        pytest.param("", errno.ENOENT, id="empty"),
        pytest.param("x" * 10000, errno.ENAMETOOLONG, id="long"),
    ],
)
def test_failed_dump_returns_the_cause_and_loses_nothing(lab, path, error):
    lab.build(PROGRAM)
    (lab.dir / "folder").mkdir()
    (lab.dir / "link").symlink_to("target")
    result = lab.play("dumps_between_phases", path, env={"TMPDIR": str(lab.dir)})
    assert (result.stdout, result.stderr) == (f"{-error}\nready\n", "")
    assert lab.written() == {"gmon.out"}
    assert lab.calls(*PHASES) == [100, 200]


def test_dump_before_profiling_has_started(lab):
    lab.build(PROGRAM, pg=False)
    assert lab.play("dumps_between_phases").stdout == f"{-errno.ENODATA}\nready\n"
    assert lab.written() == set()


def test_named_dump_holds_only_its_own_process(lab):
    lab.build(PROGRAM)
    lab.play("child_dumps")
    assert lab.calls(*PHASES, files=["child.out"]) == [0, 200]
    assert lab.calls(*PHASES) == [100, 200]


def test_reset_forgets_calls_and_time_of_every_thread(lab):
    lab.build(PROGRAM)
    lab.play("resets_between_phases")
    first, second = lab.gprof("prog", "first.out"), lab.gprof()
    assert [first.calls[name] for name in PHASES] == [300, 0]
    assert [second.calls[name] for name in PHASES] == [1, 400]
    assert (first.seconds["spin_early"], first.seconds["spin_late"]) == (about(0.08), 0)
    assert (second.seconds["spin_early"], second.seconds["spin_late"]) == (0, about(0.08))


def test_reset_forgets_what_was_already_dumped(lab):
    lab.build(PROGRAM)
    lab.play("resets_after_usual_dump")
    assert lab.calls(*PHASES) == [0, 200]


# Each of the two threads adds to the program's tally after every hundred calls.
UNTALLIED = 200


def test_dumps_while_threads_run(lab):
    lab.build(PROGRAM)
    *bounds, total = rows(lab.play("dumps_beside_threads"))
    assert len(bounds) == 10
    for index, (before, after) in enumerate(bounds):
        assert before <= lab.calls("early", files=[f"dump{index}"])[0] <= after + UNTALLIED
    assert lab.calls("early") == total


def test_resets_while_threads_run(lab):
    lab.build(PROGRAM)
    (before, after), (total,) = rows(lab.play("resets_beside_threads"))
    assert total - after - UNTALLIED <= lab.calls("early")[0] <= total - before


@both_links
def test_dump_is_safe_in_a_signal_handler(lab, link):
    lab.build(PROGRAM, *link)
    (made,) = rows(lab.play("dumps_in_handler"))
    assert lab.calls("late") == made


def test_reader_never_sees_half_a_file(lab):
    lab.build(PROGRAM)
    seen = set()
    with lab.in_background("dumps_without_pause") as program:
        while program.process.poll() is None:
            if seen or (lab.dir / "gmon.out").exists():
                seen.add((lab.dir / "gmon.out").read_bytes())
        program.finish()
    for content in seen:
        (lab.dir / "seen").write_bytes(content)
        # Once each for main and the scenario, and equally often for the two phases.
        once, again, early, late = sorted(arc.count for arc in lab.gmon("seen").arcs if arc.count)
        assert (once, again, early) == (1, 1, late)
    assert lab.calls(*PHASES) == [150, 150]


def await_calls(lab, expected):
    deadline = time.monotonic() + 60
    while not (lab.dir / "gmon.out").exists() or lab.calls(*PHASES) != expected:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "setting, number",
    [
        ("USR1", signal.SIGUSR1),
        ("SIGUSR2", signal.SIGUSR2),
        (" sigHup\r\n", signal.SIGHUP),
        (str(signal.SIGUSR1.value), signal.SIGUSR1),
        ("RTMIN+3", signal.SIGRTMIN + 3),
        ("winch", signal.SIGWINCH),
    ],
)
def test_dump_signal_writes_and_the_program_goes_on(lab, setting, number):
    lab.build(PROGRAM)
    with lab.in_background("serves_two_requests", env={"GMON2_DUMP_SIGNAL": setting}) as server:
        for expected in [100, 0], [100, 200]:
            server.await_meeting()
            server.process.send_signal(number)
            await_calls(lab, expected)
            server.resume()
        server.finish()
    assert lab.calls(*PHASES) == [100, 200]


def assert_loses_at_most_one_interval(lab, scenario):
    lab.build(PROGRAM)
    lab.play(scenario, env={"GMON2_DUMP_EVERY": "0.1"}, status=-signal.SIGKILL)
    # One call for each 10 ms of 350, less the interval and a tick.
    assert 23 <= lab.calls("late")[0] <= 35


@pytest.mark.parametrize("sampler", [*SAMPLERS, "off"])
def test_periodic_dump_survives_sigkill(lab, sampler):
    assert_loses_at_most_one_interval(lab.use_sampler(sampler), "works_and_is_killed")


@pytest.mark.parametrize("place", ["thread", "child"])
def test_periodic_dump_follows_the_work(lab, place):
    assert_loses_at_most_one_interval(lab, f"works_in_{place}_and_is_killed")


def test_dump_interval_is_cpu_time(sampled):
    sampled.build(PROGRAM)
    env = {"GMON2_DUMP_EVERY": "0.15"}
    sampled.play("sleeps_and_is_killed", env=env, status=-signal.SIGKILL)
    assert sampled.written() == set()


@pytest.mark.parametrize(
    "name, value",
    [
        *[("GMON2_DUMP_SIGNAL", value) for value in ["USR3", "KILL", "STOP", "999", "RTMIN+99"]],
        *[("GMON2_DUMP_EVERY", value) for value in ["soon", "-1", "1.2.3", "9" * 30]],
    ],
)
def test_bad_setting_is_named_and_nothing_is_lost(lab, name, value):
    lab.build(PROGRAM)
    (line,) = lab.play("serves_two_requests", env={name: value}).stderr.splitlines()
    assert line.startswith("libgmon2: ") and name in line
    assert lab.calls(*PHASES) == [100, 200]
