"""Before main, after it, and when the runtime's own work is slow or has little room."""

import signal

import pytest
from support.paths import BUILD, PROGRAMS, SHARED_LIBRARY
from support.profile import split_stderr

PROGRAM = "margins/program.c"
PRELOAD = {"LD_PRELOAD": str(SHARED_LIBRARY)}
LIMITED = ["prlimit", "--core=0", "--cpu=20"]


def build_library(ws):
    ws.build("margins/library.c", "-shared", "-fPIC", out="libbusy.so", libs=[])


def test_preloading_sees_what_library_constructors_do(ws):
    build_library(ws)
    ws.build(PROGRAM, pg=False, libs=["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lbusy"])
    ws.run("./prog", "returns", env=PRELOAD)
    report = ws.gprof("libbusy.so", "libbusy.so.gmon.out")
    assert report.calls["library_leaf"] == 1000
    assert report.total_seconds + ws.gmon().seconds >= 0.15


@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
def test_preloading_counts_destructors(ws, kind):
    ws.build(PROGRAM, kind, libs=[])
    ws.run("./prog", "returns", env=PRELOAD)
    assert ws.gprof().calls["in_destructor"] == 100


def test_preloaded_mcleanup_in_a_handler_writes_at_once(ws):
    ws.build(PROGRAM, "-no-pie", libs=[])
    ws.run("./prog", "cleans_up_in_handler", env=PRELOAD)
    calls = ws.gprof().calls
    assert (calls["leaf"], calls["in_destructor"]) == (1000, 0)


@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static"])
def test_exit_from_a_destructor(ws, kind):
    ws.build(PROGRAM, kind)
    ws.run("./prog", "exits_in_destructor", status=7)
    assert ws.gprof().calls["leaf"] == 1000


def test_first_call_of_an_interposer_needs_no_loader_lock(ws):
    build_library(ws)
    ws.build(PROGRAM)
    ws.run("./prog", "loads_library", env={"RUN_COMMAND": "1", "GMON2_OUT": "gmon.%p"})
    (library_file,) = ws.dir.glob("libbusy.so.gmon.*")
    assert ws.gprof("libbusy.so", library_file.name).calls["library_leaf"] == 1000


def test_program_advances_when_a_sample_costs_more_than_the_period(ws):
    build_library(ws)
    ws.build(PROGRAM)
    ws.run(*LIMITED, "./prog", "works_deep_in_library", env={"GMON2_RATE": "20000"})
    assert ws.gprof().calls["works_deep_in_library"] == 1


def test_program_advances_when_a_dump_costs_more_than_the_interval(ws):
    ws.build(PROGRAM)
    # Each dump waits for strace at every system call, which also costs it CPU time.
    slowed = ["strace", "-o", "/dev/null", *LIMITED]
    env = {"GMON2_DUMP_EVERY": "0.001", "GMON2_PROFILE": "full.pb", "GMON2_VERBOSE": "1"}
    summary, _ = split_stderr(ws.run(*slowed, "./prog", "works", env=env).stderr)
    assert ws.gprof().calls["leaf"] == 1
    assert summary["cpu profiler"] != "0.000 s"


def test_thread_that_kills_its_process_does_not_run_on(ws):
    ws.build(PROGRAM)
    for _ in range(10):
        result = ws.run("env", "--default-signal", "./prog", "thread_kills_process", status=None)
        assert (result.returncode, result.stdout) == (-signal.SIGTERM, "")
    assert ws.gprof().calls["leaf"] == 1000


def test_abort_on_a_nearly_full_signal_stack(ws):
    ws.build(PROGRAM, "-Wl,-z,now")
    ws.run(*LIMITED, "./prog", "aborts_on_small_signal_stack", status=-signal.SIGABRT)
    assert ws.gprof().calls["leaf"] == 1000


def test_sigsuspend_returns_only_after_the_handler(ws):
    ws.build(PROGRAM)
    ws.run("./prog", "suspends_with_signal_pending")
    assert ws.gprof().calls["count_alarm"] == 60000


def test_worker_of_a_containers_first_process(ws):
    container = ["unshare", "--map-root-user", "--pid", "--fork"]
    if ws.run(*container, "true", status=None).returncode != 0:
        pytest.skip("process namespaces are not allowed here")
    ws.build(PROGRAM)
    ws.run(*container, "./prog", "worker_of_first_process_is_stopped")
    assert ws.gprof().calls["leaf"] == 1000


def test_go_keeps_sigurg_to_itself(ws):
    go_env = {"GOCACHE": str(BUILD / "go-cache"), "GOPATH": str(ws.dir / "go"), "CGO_ENABLED": "1"}
    ws.run("go", "build", "-o", "prog", PROGRAMS / "margins/preempted.go", env=go_env, timeout=300)
    preload = [f"-ELD_PRELOAD={SHARED_LIBRARY}", "-EGMON2_START=always", "-EGMON2_SAMPLER=timer"]
    trace = ws.run("strace", "-f", "-etrace=timer_create", *preload, *LIMITED, "./prog").stderr
    assert "sigev_signo=SIGWINCH" in trace
    assert "sigev_signo=SIGURG" not in trace.partition("sigev_signo=SIGWINCH")[2]
