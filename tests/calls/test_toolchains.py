"""The same right profile from every compiler, layout and linker."""

import pytest
from support.lab import UNPROFILED
from support.marks import x86_64_only
from support.paths import LIBDIR, SHARED_LIBRARY
from support.tolerance import about
from support.workspace import LINK_GMON2

COMPILERS = ["gcc", "clang", "g++", "clang++"]
LAYOUTS = ["-pie", "-no-pie", "-static", "-static-pie"]
LINKERS = ["bfd", "gold", "lld", "mold"]


def combinations():
    """The linkers rotate, so that each meets every compiler, level and layout."""
    for row, compiler in enumerate(COMPILERS):
        for shift, level in enumerate(["-O0", "-O2"]):
            for column, layout in enumerate(LAYOUTS):
                linker = LINKERS[(row + column + 2 * shift) % len(LINKERS)]
                if (linker, layout) == ("gold", "-static-pie"):
                    linker = "bfd"  # gold has no such mode
                yield compiler, level, layout, linker


def check_profile(lab, **options):
    profile = lab.profile(**options)
    assert profile.callers["leaf"] == {"main": 20000, "worker": 30000}
    assert profile.calls["main"] == profile.calls["worker"] == profile.calls["busy"] == 1
    assert profile.seconds["busy"] == about(0.06)
    assert profile.summary["threads"] == "2"


@pytest.mark.parametrize("compiler, level, layout, linker", combinations())
def test_compiler_layout_and_linker(lab, compiler, level, layout, linker):
    source = "calls/toolchain.cpp" if compiler.endswith("++") else "calls/toolchain.c"
    code = "-fno-pie" if layout == "-no-pie" else "-fPIE"
    unit = lab.build(source, "-c", level, code, cc=compiler, out="unit.o", libs=[])
    # clang's -pg picks a start file that crashes a static PIE, whichever runtime is linked.
    link_with_pg = not (compiler.startswith("clang") and layout == "-static-pie")
    lab.build(unit, layout, f"-fuse-ld={linker}", cc=compiler, pg=link_with_pg)
    check_profile(lab)


@pytest.mark.parametrize(
    "flags",
    [
        "-O2 -flto",
        "-O2 -flto -static",
        "-Wl,--as-needed",
        "-static -ffunction-sections -Wl,--gc-sections",
        "-fno-plt -Wl,-z,now",
        *(
            pytest.param(flags, marks=x86_64_only)
            for flags in [
                "-mfentry",
                "-mfentry -static",
                "-fcf-protection",
                "-mcmodel=large -fno-pie -no-pie",
            ]
        ),
    ],
)
def test_other_flags(lab, flags):
    lab.build("calls/toolchain.c", *flags.split())
    check_profile(lab)


@pytest.mark.parametrize("layout", ["-pie", "-static"])
def test_library_named_before_the_objects(lab, layout):
    unit = lab.build("calls/toolchain.c", "-c", out="unit.o", libs=[])
    lab.run("gcc", "-pg", layout, *LINK_GMON2, unit, "-o", "prog")
    check_profile(lab)


@pytest.mark.parametrize("linker", LINKERS)
def test_archive_in_a_dynamic_program(lab, linker):
    lab.build("calls/toolchain.c", f"-fuse-ld={linker}", libs=[LIBDIR / "libgmon2.a"])
    check_profile(lab)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_compiled_with_pg_but_linked_without(lab, layout):
    lab.build(lab.build("calls/toolchain.c", "-c", out="unit.o", libs=[]), layout, pg=False)
    check_profile(lab)


@pytest.mark.parametrize("flags", ["-pie", "-fno-pie -no-pie"])
def test_preloading_upgrades_a_program_linked_for_glibc(lab, flags):
    lab.build("calls/toolchain.c", *flags.split(), libs=[])
    check_profile(lab, env={"LD_PRELOAD": str(SHARED_LIBRARY)})


def test_flags_from_pkg_config(lab):
    search = {"PKG_CONFIG_PATH": str(LIBDIR / "pkgconfig")}
    flags = lab.run("pkg-config", "--cflags", "--libs", "gmon2", env=search).stdout.split()
    lab.build("calls/toolchain.c", libs=flags)
    check_profile(lab, env={"LD_LIBRARY_PATH": str(LIBDIR)})


@x86_64_only
def test_template_code_agrees_with_a_reference_counter(lab):
    lab.build("calls/containers.cpp", "-O0", libs=[])
    flags = ["-shared", "-fPIC", "-mgeneral-regs-only"]
    counter = lab.build("calls/reference_counter.c", *flags, out="ref.so", **UNPROFILED)
    reference = lab.play(env={"LD_PRELOAD": str(counter)})
    profile = lab.profile(env={"LD_PRELOAD": str(SHARED_LIBRARY)})
    assert profile.stdout == reference.stdout
    assert lab.gmon().calls == int(profile.summary["calls"]) == int(reference.stderr) > 1_000_000
