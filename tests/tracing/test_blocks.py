"""Counts of basic blocks in gmon.out."""

import re
from collections import Counter

import pytest
from support.paths import PROGRAMS

SOURCE = PROGRAMS / "tracing" / "covered.c"

# Counts every block on its own, with none of the runtime's code.
REFERENCE = r"""
#include <stdio.h>
extern char __executable_start[];
static _Atomic long counts[1 << 16];
void __sanitizer_cov_trace_pc(void) {
    counts[(char *)__builtin_return_address(0) - __executable_start]++;
}
__attribute__((destructor)) static void print(void) {
    for (int i = 0; i < 1 << 16; i++)
        if (counts[i]) printf("%d %ld\n", i, (long)counts[i]);
}
"""


def in_address_order(blocks):
    sums = Counter()
    for address, count in blocks:
        sums[int(address)] += int(count)
    return [sums[address] for address in sorted(sums)]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_every_block_has_its_exact_count(ws, coverage_flags, cc, level):
    ws.build(SOURCE, "-c", level, *coverage_flags(cc), cc=cc, out="covered.o", libs=[])
    (ws.dir / "reference.c").write_text(REFERENCE)
    truth = ws.run(ws.build(ws.dir / "reference.c", "covered.o", pg=False, libs=[])).stdout
    ws.run(ws.build(ws.dir / "covered.o"))
    counts = in_address_order(ws.gmon().blocks)
    assert counts == in_address_order(map(str.split, truth.splitlines())) and 120000 in counts
    assert ws.gprof().calls["work"] == 4


@pytest.mark.parametrize("link", [[], ["-static"]], ids=["shared", "static"])
def test_stock_gprof_annotates_the_source(ws, coverage_flags, link):
    ws.run(ws.build(SOURCE, "-O0", *coverage_flags(), *link))
    text = ws.gprof(options=["-l", f"-A{SOURCE.name}"]).text
    annotated = re.findall(r"^ *(\d+) -> .*/\* (\d+) \*/$", text, re.MULTILINE)
    assert {shown for shown, _ in annotated} >= {"4", "12000", "40000", "60000", "80000", "108000"}
    assert all(shown == stated for shown, stated in annotated)


def test_blocks_follow_switches_resets_dumps_forks_regions_and_dlclose(ws, coverage_flags):
    flags = ["-shared", "-fPIC", *coverage_flags()]
    library = ws.build("tracing/traced.c", *flags, out="libleaf.so", pg=False)
    ws.run(ws.build("tracing/block_life.c", pg=False), library, env={"GMON2_PROFILE": "full.pb"})
    assert in_address_order(ws.gmon("libleaf.so.gmon.out").blocks) == [4321]
    assert ws.gmon().blocks == []


def test_the_classic_form_says_that_it_has_no_blocks(ws, coverage_flags):
    result = ws.run(ws.build("tracing/traced.c", *coverage_flags()), env={"GMON2_CLASSIC": "1"})
    assert result.stderr == "libgmon2: GMON2_CLASSIC leaves out the counts of basic blocks\n"
    assert (ws.gmon().blocks, ws.gmon().calls) == ([], 4)


@pytest.mark.parametrize("sanitizer", ["address", "undefined", "thread"])
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_sanitizers_leave_the_callback_alone(ws, coverage_flags, cc, sanitizer):
    ws.build("tracing/traced.c", "-c", f"-fsanitize={sanitizer}", *coverage_flags(cc), cc=cc, out="a.o", libs=[])
    ws.run("setarch", "-R", ws.build(ws.dir / "a.o", f"-fsanitize={sanitizer}", cc=cc))
    assert sorted(in_address_order(ws.gmon().blocks))[-1] == 2
