"""The stack walk: against libgcc's unwinder, and as a user sees it in the full profile."""

import os

import pytest
from support.command import folded_stacks
from support.marks import x86_64_only
from support.paths import BUILD, PROGRAMS, ROOT
from support.tolerance import TRACE, about
from support.workspace import LINK_GMON2

WALK = [f"-I{ROOT}/lib", f"-I{ROOT}/arch/{os.uname().machine}", BUILD / "tests/unit/unwind/libwalk.a"]
COMPARE = [PROGRAMS / "unwind/compare.c", *WALK, "-Wl,--wrap=pthread_create"]


def build_plugins(ws, *large_flags):
    for name, flags in ("small.so", []), ("large.so", ["-DFRAME_SIZE=1024", *large_flags]):
        ws.build("unwind/plugin.c", "-shared", "-fPIC", *flags, out=name, pg=False, libs=[])


def assert_agreement(ws, *arguments, least_complete=1.0):
    tally = ws.run("./prog", *arguments).stderr
    samples, identical, contradicted, complete = map(int, tally.split())
    assert samples >= 50, arguments
    assert contradicted == 0, arguments
    assert identical >= 0.8 * samples, arguments
    assert complete >= least_complete * samples, arguments


@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
def test_walk_agrees_with_libgcc_for_each_linker(ws, linker):
    ws.build("unwind/scenes.c", *COMPARE, f"-fuse-ld={linker}", pg=False, libs=["-lm"])
    assert_agreement(ws, "libraries")


@pytest.mark.parametrize("link", ["-pie", "-static", "-static-pie"])
def test_walk_agrees_with_libgcc_on_each_kind_of_stack(ws, link):
    ws.build("unwind/scenes.c", *COMPARE, link, pg=False, libs=["-lm"])
    for scene in "libraries", "threads", "signal_stack", "realigned":
        assert_agreement(ws, scene)
    # The data of swapcontext is wrong for the few instructions that switch stacks.
    assert_agreement(ws, "fibers", least_complete=0.97)


def test_walk_agrees_with_libgcc_while_libraries_come_and_go(ws):
    """Nothing tells the walk of the unloading here, as when glibc unloads a module of its own."""
    build_plugins(ws, "-DDATA_SIZE=64")
    ws.build("unwind/scenes.c", *COMPARE, pg=False, libs=["-lm"])
    # The start files' part of a library has no unwind data.
    assert_agreement(ws, "churn", least_complete=0.9)


def test_walk_agrees_with_libgcc_during_exceptions(ws):
    ws.build("unwind/throws.cpp", "-c", out="throws.o", pg=False, libs=[])
    ws.build(ws.dir / "throws.o", *COMPARE, pg=False, libs=["-lstdc++"])
    # libgcc's data is wrong for the few instructions that enter a handler.
    assert_agreement(ws, least_complete=0.97)


@x86_64_only
@pytest.mark.parametrize("ibt", [False, True])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_walk_leaves_each_plt_instruction(ws, linker, ibt):
    option = {"lld": "-Wl,-z,force-ibt", "gold": "-fcf-protection"}.get(linker, "-Wl,-z,ibtplt")
    flags = [f"-fuse-ld={linker}", "-Wl,-z,lazy", *([option] if ibt else [])]
    ws.build("unwind/single_step.c", *WALK, *flags, pg=False, libs=[])
    in_plt, lost = map(int, ws.run("./prog").stdout.split())
    assert in_plt >= 5
    assert lost == 0


def share_of_stacks(ws, scene, *frames):
    """The share of a scene's samples whose stacks are whole and hold these frames in order."""
    ws.run("./prog", scene, env={"GMON2_PROFILE": "gmon2.pb"})
    matching = total = 0
    for stack, samples in folded_stacks(ws).items():
        names = iter(stack.split(";"))
        total += samples
        if "[truncated]" not in stack and all(frame in names for frame in frames):
            matching += samples
    return matching / total


@pytest.mark.parametrize("link", ["-pie", "-static"])
def test_stacks_of_the_full_profile_are_whole(ws, link):
    """The timer gives only about 25 samples, and a few may fall outside the scene."""
    ws.build("unwind/scenes.c", link, libs=[*LINK_GMON2, "-lm"])
    assert share_of_stacks(ws, "libraries", "_start", "main", "libraries", "repeat") > 0.8
    assert share_of_stacks(ws, "threads", "repeat") > 0.8
    assert share_of_stacks(ws, "signal_stack", "main", "on_outer_signal", "on_inner_signal") > 0.8
    assert share_of_stacks(ws, "realigned", "main", "realign", "realign_again", "realign") > 0.8
    if os.uname().machine == "x86_64":
        named_root = ["__start_context"] if link == "-static" else []  # libc.so is stripped
        assert share_of_stacks(ws, "fibers", *named_root) > 0.8
        assert share_of_stacks(ws, "clones", "main", "repeat") > 0.8


def test_a_library_in_the_place_of_one_just_like_it_gets_its_own_rules(ws):
    build_plugins(ws)
    ws.build("unwind/scenes.c", libs=[*LINK_GMON2, "-lm"])
    assert share_of_stacks(ws, "plugins", "main", "repeat") > 0.8


@pytest.mark.parametrize("link", ["-pie", "-static"])
def test_a_call_that_ends_its_function_keeps_its_caller(ws, link):
    ws.build("unwind/last_call.c", link, "-fno-toplevel-reorder")
    ws.run("./prog")
    assert ws.gprof().callers["leave"] == {"give_up": 1}


def seconds_under(ws, *frames):
    """The time of the whole stacks that have these frames next to each other."""
    wanted = ";".join(["", *frames, ""])
    return sum(
        milliseconds / 1000
        for stack, milliseconds in folded_stacks(ws).items()
        if stack.startswith("_start;") and wanted in f"{stack};"
    )


def run_routine(ws, routine, *flags):
    library = ws.build("unwind/routines.S", "-shared", "-Wl,-Bsymbolic", out="routines.so", libs=[])
    ws.build("unwind/calls_routines.c", *flags, "-Wl,--no-as-needed", library)
    ws.run("./prog", routine, env={"GMON2_PROFILE": "gmon2.pb"})


@x86_64_only
@pytest.mark.parametrize(
    "routine, mark",
    [
        ("pushes", []),
        ("wrongly_described", []),
        ("hidden_with_frame_pointer", []),
        ("hidden_leaf", ["[guessed]"]),
        ("hidden_with_decoy", ["[guessed]"]),
    ],
)
def test_assembly_without_unwind_data_is_charged_to_its_caller(ws, routine, mark):
    run_routine(ws, routine)
    assert ws.gprof().seconds["caller"] == about(0.15)
    assert seconds_under(ws, "main", "caller", *mark, routine) == about(0.15)


@x86_64_only
@pytest.mark.parametrize("link", ["-fplt", "-fno-plt", "-Wl,-z,ibtplt"])
@pytest.mark.parametrize(
    "routine, mark",
    [("hidden_leaf", []), ("hidden_without_frame", []), ("hidden_over_old_return", ["[guessed]"])],
)
def test_the_call_that_names_a_routine_wins_over_other_guesses(ws, routine, mark, link):
    run_routine(ws, routine, f"-DBY_NAME={routine}", link)
    assert ws.gprof().seconds["caller"] == about(0.15)
    assert seconds_under(ws, "main", "caller", *mark, routine) == about(0.15)


@x86_64_only
@pytest.mark.parametrize("routine", ["hidden_without_frame", "hidden_over_old_return"])
def test_a_guess_that_goes_wrong_is_marked(ws, routine):
    run_routine(ws, routine)
    assert seconds_under(ws, "[guessed]", routine) == about(0.15)


@x86_64_only
def test_generated_code_is_left_by_its_frame_pointer(ws):
    run_routine(ws, "to_be_copied")
    assert ws.gprof().seconds["caller"] == about(0.15)
    assert seconds_under(ws, "main", "caller") == about(0.15)


@x86_64_only
def test_an_interpreter_that_pushes_its_return_addresses_keeps_its_frames(ws):
    run_routine(ws, "to_be_copied_interpreter")
    assert seconds_under(ws, "main", "caller", *3 * ["[unknown]"], "pushes") == about(0.15)


def build_deep(ws):
    library = ws.build("unwind/deep.c", "-DLIBRARY", "-shared", "-fPIC", out="deep.so", pg=False, libs=[])
    ws.build("unwind/deep.c", "-Wl,--no-as-needed", library)


@pytest.mark.parametrize("levels", [600, 3000, 50_000])
def test_deep_recursion_in_a_library_is_charged_to_each_caller(ws, levels):
    build_deep(ws)
    ws.run("./prog", "two_phases", levels, env={"GMON2_PROFILE": "gmon2.pb"})
    for phase in "first", "second":
        assert ws.gprof().seconds[phase] == about(0.1)
        assert seconds_under(ws, "main", "two_phases", phase, "descend") == about(0.1)


def test_a_deep_stack_that_keeps_changing_keeps_its_outer_end(ws):
    build_deep(ws)
    ws.run("./prog", "alternates", 50_000, env={"GMON2_PROFILE": "gmon2.pb"})
    assert seconds_under(ws, "main") == pytest.approx(ws.gprof().total_seconds, abs=2 * TRACE)
    assert seconds_under(ws, "main") > 0.1


def test_a_deep_stack_without_repeats_loses_only_its_middle(ws):
    build_deep(ws)
    ws.run("./prog", "no_repeats", env={"GMON2_PROFILE": "gmon2.pb"})
    assert seconds_under(ws, "main", "no_repeats", "winds") == about(0.1)
    assert seconds_under(ws, "winds", "[omitted]", "winds") == about(0.1)
    assert seconds_under(ws, "winds", "spins") == about(0.1)
