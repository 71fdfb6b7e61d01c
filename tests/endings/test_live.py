"""gmon2_dump, gmon2_reset, GMON2_DUMP_SIGNAL and GMON2_DUMP_EVERY."""

import errno
import signal
import time

import pytest
from endings.harness import about, both_links, both_samplers, build, calls, play, start, written

PROGRAM = "endings/live.c"
PHASES = ["early", "late"]


def rows(result):
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


@both_links
@pytest.mark.parametrize("path", [[], ["snapshot"]], ids=["usual", "named"])
def test_dump_writes_what_is_recorded_so_far(ws, path, link):
    build(ws, PROGRAM, *link)
    with start(ws, "dumps_between_phases", *path) as program:
        assert program.read_line() == "0"
        program.await_meeting()
        assert written(ws) == set(path or ["gmon.out"])
        assert calls(ws, *PHASES, files=path) == [100, 0]
        program.finish()
    assert calls(ws, *PHASES) == [100, 200]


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
def test_failed_dump_returns_the_cause_and_loses_nothing(ws, path, error):
    build(ws, PROGRAM)
    (ws.dir / "folder").mkdir()
    (ws.dir / "link").symlink_to("target")
    result = play(ws, "dumps_between_phases", path, env={"TMPDIR": str(ws.dir)})
    assert (result.stdout, result.stderr) == (f"{-error}\nready\n", "")
    assert written(ws) == {"gmon.out"}
    assert calls(ws, *PHASES) == [100, 200]


def test_dump_before_profiling_has_started(ws):
    build(ws, PROGRAM, pg=False)
    assert play(ws, "dumps_between_phases").stdout == f"{-errno.ENODATA}\nready\n"
    assert written(ws) == set()


def test_named_dump_holds_only_its_own_process(ws):
    build(ws, PROGRAM)
    play(ws, "child_dumps")
    assert calls(ws, *PHASES, files=["child.out"]) == [0, 200]
    assert calls(ws, *PHASES) == [100, 200]


def test_reset_forgets_calls_and_time_of_every_thread(ws):
    build(ws, PROGRAM)
    play(ws, "resets_between_phases")
    first, second = ws.gprof("prog", "first.out"), ws.gprof()
    assert [first.calls[name] for name in PHASES] == [300, 0]
    assert [second.calls[name] for name in PHASES] == [1, 400]
    assert (first.seconds["spin_early"], first.seconds["spin_late"]) == (about(0.08), 0)
    assert (second.seconds["spin_early"], second.seconds["spin_late"]) == (0, about(0.08))


def test_reset_forgets_what_was_already_dumped(ws):
    build(ws, PROGRAM)
    play(ws, "resets_after_usual_dump")
    assert calls(ws, *PHASES) == [0, 200]


# Each of the two threads adds to the program's tally after every hundred calls.
UNTALLIED = 200


def test_dumps_while_threads_run(ws):
    build(ws, PROGRAM)
    *bounds, total = rows(play(ws, "dumps_beside_threads"))
    assert len(bounds) == 10
    for index, (before, after) in enumerate(bounds):
        assert before <= calls(ws, "early", files=[f"dump{index}"])[0] <= after + UNTALLIED
    assert calls(ws, "early") == total


def test_resets_while_threads_run(ws):
    build(ws, PROGRAM)
    (before, after), (total,) = rows(play(ws, "resets_beside_threads"))
    assert total - after - UNTALLIED <= calls(ws, "early")[0] <= total - before


@both_links
def test_dump_is_safe_in_a_signal_handler(ws, link):
    build(ws, PROGRAM, *link)
    (made,) = rows(play(ws, "dumps_in_handler"))
    assert calls(ws, "late") == made


def test_reader_never_sees_half_a_file(ws):
    build(ws, PROGRAM)
    seen = set()
    with start(ws, "dumps_without_pause") as program:
        while program.process.poll() is None:
            if seen or (ws.dir / "gmon.out").exists():
                seen.add((ws.dir / "gmon.out").read_bytes())
        program.finish()
    for content in seen:
        (ws.dir / "seen").write_bytes(content)
        # Once each for main and the scenario, and equally often for the two phases.
        once, again, early, late = sorted(arc.count for arc in ws.gmon("seen").arcs if arc.count)
        assert (once, again, early) == (1, 1, late)
    assert calls(ws, *PHASES) == [150, 150]


def await_calls(ws, expected):
    deadline = time.monotonic() + 60
    while not (ws.dir / "gmon.out").exists() or calls(ws, *PHASES) != expected:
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
def test_dump_signal_writes_and_the_program_goes_on(ws, setting, number):
    build(ws, PROGRAM)
    with start(ws, "serves_two_requests", env={"GMON2_DUMP_SIGNAL": setting}) as server:
        for expected in [100, 0], [100, 200]:
            server.await_meeting()
            server.process.send_signal(number)
            await_calls(ws, expected)
            server.resume()
        server.finish()
    assert calls(ws, *PHASES) == [100, 200]


def assert_loses_at_most_one_interval(ws, scenario, **env):
    build(ws, PROGRAM)
    play(ws, scenario, env={"GMON2_DUMP_EVERY": "0.1", **env}, status=-signal.SIGKILL)
    # One call for each 10 ms of 350, less the interval and a tick.
    assert 23 <= calls(ws, "late")[0] <= 35


@pytest.mark.parametrize("sampler", ["auto", "timer", "off"])
def test_periodic_dump_survives_sigkill(ws, sampler):
    assert_loses_at_most_one_interval(ws, "works_and_is_killed", GMON2_SAMPLER=sampler)


@pytest.mark.parametrize("place", ["thread", "child"])
def test_periodic_dump_follows_the_work(ws, place):
    assert_loses_at_most_one_interval(ws, f"works_in_{place}_and_is_killed")


@both_samplers
def test_dump_interval_is_cpu_time(ws, sampler):
    build(ws, PROGRAM)
    env = {"GMON2_DUMP_EVERY": "0.15", "GMON2_SAMPLER": sampler}
    play(ws, "sleeps_and_is_killed", env=env, status=-signal.SIGKILL)
    assert written(ws) == set()


@pytest.mark.parametrize(
    "name, value",
    [
        *[("GMON2_DUMP_SIGNAL", value) for value in ["USR3", "KILL", "STOP", "999", "RTMIN+99"]],
        *[("GMON2_DUMP_EVERY", value) for value in ["soon", "-1", "1.2.3", "9" * 30]],
    ],
)
def test_bad_setting_is_named_and_nothing_is_lost(ws, name, value):
    build(ws, PROGRAM)
    (line,) = play(ws, "serves_two_requests", env={name: value}).stderr.splitlines()
    assert line.startswith("libgmon2: ") and name in line
    assert calls(ws, *PHASES) == [100, 200]
