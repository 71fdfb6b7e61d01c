"""The assembly hooks: what they preserve, and what may interrupt them."""

import re
from pathlib import Path

import pytest
from support.marks import x86_64_only
from support.paths import LIBDIR, PROGRAMS, SHARED_LIBRARY

pytestmark = x86_64_only

HOOKS = ["mcount", "_mcount", "__fentry__"]
HOOK_STYLES = ["-mno-fentry", "-mfentry"]
PATHS = ["first", "new", "known"]
LAZY_NON_PIE = ["-O2", "-fno-pie", "-no-pie", "-Wl,-z,lazy"]


@pytest.fixture
def harness(lab):
    lab.build("calls/x86_64/clobbers.c", "-O2", PROGRAMS / "calls/x86_64/probes.S", pg=False)
    return lab


@pytest.mark.parametrize("stack_offset", range(0, 64, 8))
@pytest.mark.parametrize("hook", HOOKS)
def test_every_path_keeps_every_register(harness, hook, stack_offset):
    threads, rounds, sites = 3, 2, 5000
    profile = harness.profile(hook, stack_offset)
    assert profile.callers[f"probe_{hook}"] == {"call_sites": threads * rounds * sites}


def test_the_harness_notices_a_careless_hook(harness):
    result = harness.play("careless_hook", 0, status=1)
    assert result.stderr.splitlines() == ["changed: r11", "changed: vector 9"]


@pytest.mark.parametrize("style", HOOK_STYLES)
@pytest.mark.parametrize("function", ["realigns", "variadic", "wide", "windows"])
def test_arguments_arrive_intact(lab, function, style):
    if function == "wide" and "avx" not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip("this processor has no AVX")
    lab.build("calls/x86_64/conventions.c", "-O2", style)
    assert lab.profile(function).calls[function] == 100


@pytest.mark.parametrize("style", HOOK_STYLES)
def test_nested_function_keeps_its_static_chain_and_its_caller(lab, style):
    lab.build("calls/x86_64/conventions.c", "-O2", style)
    profile = lab.profile("nested")
    (nested,) = (name for name in profile.calls if name.startswith("nested"))
    assert profile.callers[nested] == {"check_nested": 100}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_lazy_binding_of_the_first_hook_keeps_r10(lab, linker):
    """The dynamic linker's resolver overwrites %r10, so the hook must be bound before its use."""
    lab.build("calls/x86_64/conventions.c", *LAZY_NON_PIE, f"-fuse-ld={linker}")
    code = lab.run("objdump", "--disassemble=realigns", "prog").stdout
    assert re.search(r"lea +0x8\(%rsp\),%r10.*call .*\(%r10\)", code, re.DOTALL), code
    assert lab.profile("realigns").calls["realigns"] == 100


def test_lazy_binding_keeps_r10_when_preloaded(lab):
    lab.build("calls/x86_64/conventions.c", *LAZY_NON_PIE, libs=[])
    profile = lab.profile("realigns", env={"LD_PRELOAD": str(SHARED_LIBRARY)})
    assert profile.calls["realigns"] == 100


@pytest.fixture(params=HOOK_STYLES)
def stepper(request, lab):
    flags = ["-fno-toplevel-reorder", "-mno-red-zone", request.param]
    lab.build("calls/x86_64/single_step.c", *flags)
    return lab


def step_through(stepper, scenario, path):
    """The attempts, and the calls of stepped and the targets less those around each attempt."""
    profile = stepper.profile(scenario, path)
    attempts = int(profile.stdout)
    assert attempts > 10
    warm_targets, warm_calls = attempts * (path != "first"), attempts * (path == "known")
    target_calls = profile.calls_starting_with("target_") - 256 * (warm_targets + 2 * attempts)
    return attempts, profile.calls["stepped"] - warm_calls - attempts, target_calls


@pytest.mark.parametrize("path", PATHS)
def test_handler_grows_the_table_at_every_instruction(stepper, path):
    attempts, stepped_calls, target_calls = step_through(stepper, "handler_grows_the_table", path)
    interruptions = attempts - 1
    assert stepped_calls == attempts + interruptions
    assert target_calls == interruptions * 8 * 256


@pytest.mark.parametrize("path", PATHS)
def test_handler_jumps_out_at_every_instruction(stepper, path):
    attempts, stepped_calls, target_calls = step_through(stepper, "handler_jumps_out", path)
    assert 1 <= stepped_calls < attempts, "an abandoned call counts once or not at all"
    assert target_calls == 0


@pytest.mark.parametrize("path", PATHS)
def test_stack_unwinds_at_every_instruction(stepper, path):
    attempts, stepped_calls, _ = step_through(stepper, "handler_unwinds", path)
    assert stepped_calls == attempts


def disassemble(lab):
    return lab.run("objdump", "-d", "--no-show-raw-insn", SHARED_LIBRARY).stdout


def test_hit_path_has_no_lock_system_call_or_call(stepper):
    *offsets, _ = stepper.profile("handler_lists_instructions", "known").stdout.split()
    instructions = dict(re.findall(r"^ *(\w+):\t(.*)", disassemble(stepper), re.MULTILINE))
    executed = [instructions[offset] for offset in offsets]
    assert executed[-1].startswith("ret")
    assert not [text for text in executed if re.match("lock|xchg.*\\(|syscall|call", text)]


@pytest.mark.parametrize("hook", HOOKS)
def test_hook_starts_with_a_landing_pad(lab, hook):
    symbols = lab.run("nm", "-D", SHARED_LIBRARY).stdout
    address = re.search(rf"^0*(\w+) \w {hook}$", symbols, re.MULTILINE)[1]
    assert re.search(rf"^ *{address}:\tendbr64", disassemble(lab), re.MULTILINE)


def test_archive_keeps_a_program_marked_for_cet(lab):
    assert "x86 feature: IBT, SHSTK" in lab.run("readelf", "-n", LIBDIR / "libgmon2.a").stdout
