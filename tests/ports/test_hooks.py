"""Every hook of every target keeps the callee's registers, and finds its caller."""

import pytest
from ports.targets import CROSS_TARGETS, TARGETS, Program, case

# So that vectors travel in registers.
VECTOR_FLAGS = {"i386": ["-msse2"], "armhf": ["-mfpu=neon"], "s390x": ["-march=z13"]}

HOOKS = [
    *(case(name, compiler) for name in CROSS_TARGETS for compiler in ("gcc", "clang")),
    case("aarch64", "gcc", "-mbranch-protection=standard"),
    case("aarch64", "clang", "-mbranch-protection=standard"),
    case("armhf", "gcc", "-marm"),
    case("armhf", "clang", "-mthumb"),
    case("armhf", "clang", "-meabi", "gnu"),
    case("i386", "gcc", "-mfentry", "-fno-pie", "-no-pie"),
    case("riscv64", "gcc", "-msave-restore"),
    case("riscv64", "gcc", "-march=rv64g"),
    case("s390x", "gcc", "-mfentry"),
    case("s390x", "clang", "-mfentry"),
]
SHAPES = "small medium large huge aligned growing variadic frameless knows_its_caller".split()


@pytest.mark.parametrize("hook", HOOKS)
def test_arguments_survive(ws, hook):
    target, compiler, *flags = hook
    flags += VECTOR_FLAGS.get(target.name, [])
    program = target.compile(ws, "ports/arguments.c", "-O1", "-lm", *flags, compiler=compiler)
    for arguments in ([], ["with a callback"]):
        program.run(*arguments)
        calls = program.gprof().calls
        for function in ("integers", "reals", "vectors", "variadic", "returns_large", "encloses"):
            assert calls[function] == 6 * 8 + 1, function


# Where the runtime reads the prologue, its shape matters.
UNOPTIMISED = [
    *(case(name, compiler, "-O0") for name in ("aarch64", "riscv64") for compiler in ("gcc", "clang")),
    case("s390x", "clang", "-O0"),
]


@pytest.mark.parametrize("hook", HOOKS + UNOPTIMISED)
def test_the_caller_is_found_behind_any_prologue(ws, hook):
    target, compiler, *flags = hook
    program = target.compile(ws, "ports/prologues.c", "-O2", *flags, compiler=compiler)
    program.run()
    callers = program.gprof().callers
    expected = {name: {"first": 100, "second": 200} for name in SHAPES}
    expected["never_returns"] = {"last": 1}
    assert {name: callers[name] for name in expected} == expected


@pytest.mark.cross
def test_a_nested_function_under_fentry_keeps_its_caller(ws):
    flags = ["-lm", "-msse2", "-mfentry", "-fno-pie", "-no-pie"]
    program = TARGETS["i386"].compile(ws, "ports/arguments.c", *flags)
    program.run()
    assert program.gprof().callers["nested.0"] == {"encloses": 98}


@pytest.mark.cross
def test_aarch64_runs_with_branch_targets_enforced(ws):
    """Debian's start files would take the marking away, so the library is linked without them."""
    target = TARGETS["aarch64"]
    archive = ["-Wl,--whole-archive", target.libdir / "libgmon2.a", "-Wl,--no-whole-archive"]
    bare = ["-shared", "-nostartfiles", "-mbranch-protection=standard", "-Wl,-z,now"]
    ws.build("ports/start_files.c", *bare, cc=target.gcc, out="guarded.so", pg=False, libs=archive)
    assert "feature: BTI, PAC" in ws.run("readelf", "-n", "guarded.so").stdout
    ws.build("ports/life.c", "-mbranch-protection=standard", cc=target.gcc, libs=["./guarded.so"])
    program = Program(target, ws)
    program.run("threads", env={"QEMU_CPU": "max,pauth-impdef=on"})
    assert program.gprof().calls["leaf"] == 400028


@pytest.mark.parametrize("build", [case("i386"), case("armhf")])
def test_a_count_passes_32_bits(ws, build):
    (target,) = build
    assert target.libdir.exists()
    # Unlike the archive, this object still shows the runtime's inner names.
    ws.build("ports/carry.c", cc=target.gcc, libs=[target.build / "lib" / "shareable.o"])
    program = Program(target, ws)
    program.run()
    assert program.gmon().calls == 2**32 + 5 + 2


@pytest.mark.cross
def test_an_unreadable_prologue_gives_the_outside_caller_and_no_junk(ws):
    flags = ["-O2", "-fstack-clash-protection"]
    program = TARGETS["s390x"].compile(ws, "ports/prologues.c", *flags, compiler="clang")
    program.run()
    callers = program.gprof().callers
    assert callers["huge"] == {"_start": 300}
    for name in SHAPES:
        assert callers[name] in ({"first": 100, "second": 200}, {"_start": 300}), name
