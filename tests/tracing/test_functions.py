"""-finstrument-functions as a source of arcs."""

import pytest
from support.paths import SHARED_LIBRARY

INSTRUMENT = "-finstrument-functions"
TRACE_PC = "-fsanitize-coverage=trace-pc"


def callers(ws, source, cc, level):
    result = ws.run(ws.build(source, INSTRUMENT, level, cc=cc, pg=False))
    assert result.stderr == ""
    return ws.gprof().callers


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_inlined_functions_have_their_true_callers_despite_jumps_and_signals(ws, cc, level):
    found = callers(ws, "tracing/inlined.c", cc, level)
    expected = {
        "main": {"_start": 1},
        "outer": {"main": 2},
        "middle": {"outer": 200},
        "inner": {"middle": 400},
        "leaf": {"inner": 400, "outer": 2},
        "first_failure": {"survive": 50000},
        "second_failure": {"survive": 50000},
        "on_the_way": {"first_failure": 50000, "second_failure": 50000},
        "jump": {"on_the_way": 100000},
        "roomy": {"survive": 100},
        "after_jump": {"survive": 1},
        "step": {"descend": 20001},
        "after_signal": {"be_interrupted": 1},
        "after_escape": {"be_rescued": 1},
    }
    assert {name: dict(found[name]) for name in expected} == expected


@pytest.mark.parametrize("cc", ["g++ -fno-reorder-blocks-and-partition", "clang++"])
def test_exceptions_leave_counts_and_callers_right(ws, cc):
    """Stock gprof could not name a handler that gcc had moved to survive.cold."""
    found = callers(ws, "tracing/exceptions.cpp", cc, "-O2")
    assert found["attempt"] == found["carry_on"] == {"survive": 100}
    assert found["fail"] == {"on_the_way": 100}
    assert found["recover"] == {"survive": 100, "carry_on": 100}


@pytest.mark.parametrize("cc", ["gcc", "gcc -mfentry", "clang"])
def test_a_file_with_both_flags_gets_one_warning(ws, cc):
    (line,) = ws.run(ws.build("tracing/traced.c", INSTRUMENT, cc=cc)).stderr.splitlines()
    assert "both -pg and -finstrument-functions" in line


def test_files_with_one_flag_each_are_counted_once(ws):
    ws.build("tracing/traced.c", "-c", INSTRUMENT, "-Dmain=inner_main", out="a.o", pg=False, libs=[])
    (ws.dir / "main.c").write_text("int inner_main(void); int main(void) { inner_main(); }")
    assert ws.run(ws.build(ws.dir / "main.c", "a.o")).stderr == ""
    assert +ws.gprof().calls == {"main": 1, "inner_main": 1, "branch": 1, "leaf": 2}


@pytest.mark.parametrize("link", [[], ["-static"]], ids=["shared", "static"])
def test_a_programs_own_callbacks_stay_in_charge(ws, link):
    ws.build("tracing/own_callbacks.c", "-c", out="own.o", pg=False, libs=[])
    result = ws.run(ws.build("tracing/traced.c", INSTRUMENT, TRACE_PC, "own.o", *link))
    assert (result.stdout, result.stderr) == ("4 entries, 4 exits, blocks\n", "")
    assert ws.gprof().calls["leaf"] == 2 and not ws.gmon().blocks


def test_a_tracing_library_still_hears_under_preload(ws):
    own = ws.build("tracing/own_callbacks.c", "-shared", "-fPIC", out="own.so", pg=False, libs=[])
    program = ws.build("tracing/traced.c", INSTRUMENT, pg=False, libs=[own])
    result = ws.run(program, env={"LD_PRELOAD": str(SHARED_LIBRARY)})
    assert result.stdout == "4 entries, 4 exits, no blocks\n"
    assert ws.gprof().calls["leaf"] == 2


def test_the_callbacks_may_come_before_there_is_tls(ws):
    ws.run(ws.build("tracing/resolver.c", INSTRUMENT, TRACE_PC, "-static", pg=False))
    assert ws.gprof().calls["chosen"] == 1 and ws.gmon().blocks
