"""Without a PLT, an import may be loaded into a register and called from there."""

import pytest
from support.command import gmon2
from support.counting import UNKNOWN, among, cold_and_hot, counts, record_calls
from support.lab import UNPROFILED

TIMES = 3000


@cold_and_hot
def test_clang_keeps_an_import_in_a_register(lab, patch):
    (lab.dir / "loop.c").write_text(f"""
        #include <stdlib.h>
        #include <string.h>
        int main(int argc, char **argv) {{
            for (int i = 0; i < {TIMES}; i++)
                free(strdup(argv[0]));
        }}""")
    lab.build(lab.dir / "loop.c", "-O2", "-fno-plt", "-fno-builtin", cc="clang", **UNPROFILED)
    assert "call   *%r1" in lab.run("objdump", "--disassemble=main", "prog").stdout
    record_calls(lab, "./prog", env={"GMON2_PATCH": patch})
    assert among(counts(lab), ["free", "strdup"]) == {"free": TIMES, "strdup": TIMES}


def build(lab, body):
    """The body runs with labs in rbx. What it leaves in rax must be the address of labs."""
    (lab.dir / "uses.S").write_text(f"""
        .globl uses; .type uses, @function
        uses: .cfi_startproc
            .cfi_personality 0x1b, __gxx_personality_v0
            .cfi_lsda 0x1b, .Ltable
            push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16
            mov labs@GOTPCREL(%rip), %rbx
            call *%rbx
            {body.replace("THROW", "8: call thrower; 9:")}
        .Lend: pop %rbx; ret
        .Lpad: mov %rbx, %rax; jmp .Lend
            .cfi_endproc; .size uses, . - uses
        .section .gcc_except_table, "a"
        .Ltable: .byte 0xff, 0xff, 1, 4
            .byte {"8b - uses, 9b - 8b" if "THROW" in body else "0, 0"}, .Lpad - uses, 0
        .section .note.GNU-stack, "", @progbits
        """)
    (lab.dir / "main.cpp").write_text("""
        #include <cstdlib>
        extern "C" void *uses();
        extern "C" void thrower() { throw 1; }
        extern "C" void *identity(void *value) { return value; }
        int main() { try { return uses() != (void *)(long (*)(long))labs; } catch (int) { return 2; } }""")
    lab.build(lab.dir / "main.cpp", str(lab.dir / "uses.S"), "-static-libstdc++", cc="g++", **UNPROFILED)


@pytest.mark.parametrize(
    "body, calls",
    [
        ("call *%rbx; mov labs@GOTPCREL(%rip), %rax", 2),
        ("mov labs@GOTPCREL(%rip), %rbx; mov %rbx, %rax", 1),
        ("mov %rbx, %rax", UNKNOWN),
        ("lea (%rbx), %rax", UNKNOWN),
        ("xor %eax, %eax; jz 1f; xor %ebx, %ebx; 1: mov %rbx, %rax", UNKNOWN),
        ("or $1, %eax; cmovz %rax, %rbx; mov %rbx, %rax", UNKNOWN),
        ("lea 1f(%rip), %rax; jmp *%rax; 1: mov %rbx, %rax", UNKNOWN),
        ("mov labs@GOTPCREL(%rip), %rdi; call identity", 1),
        ("THROW", UNKNOWN),
    ],
)
def test_an_address_that_the_program_may_see_stays_as_it_is(lab, body, calls):
    build(lab, body)
    said = record_calls(lab, "./prog")
    assert counts(lab)["labs"] == calls
    assert calls != UNKNOWN or "of the functions in other libraries" in said


def test_a_window_that_is_written_again_tells_of_each_import_once(lab):
    build(lab, "mov %rbx, %rax")
    words = ["record", "--calls", "--duration", "1", "sh", "-c", "./prog; sleep 3"]
    said = gmon2(lab, *words, env={"XDG_CACHE_HOME": str(lab.dir)}).stderr
    assert "without the idle processes" in said
    assert "could not count 1 of the functions in other libraries" in said
