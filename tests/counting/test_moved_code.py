"""Random starts of functions leave the same registers when they have been moved."""

import random

import pytest
from support.counting import cold_and_hot, counts, record_calls
from support.lab import UNPROFILED
from support.pprof_reader import PprofFile

CASES, STATES = 400, 6
REGISTERS = "rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15".split()
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
# {exit} is a label further on, and `probe` notes its return address.
PIECES = [
    "nop",
    "push %{a}; pop %{b}",
    "xor %eax, %eax",
    "xchg %eax, %ecx",
    "mov %{a}, %{b}",
    "mov %esi, %eax",
    "mov %cx, %ax; movzbl %dh, %edx",
    "lea 1(%rcx, %{a}), %rcx",
    "xor %edx, %ecx",
    "cmp %r8, %r9; cmov{if} %r10, %rdi",
    "bsf %r8, %rsi",
    "cqo",
    "cmp %r8, %r9; j{if} 1f; mov %r8, %rcx; 1: mov %r9, %rsi",
    "cmp %r8, %r9; j{if} 1f; mov %r8, %rdi; jmp 2f; 1: lea 1(%{a}), %rdi; 2:",
    "add %{a}, %{b}; adc %{b}, %{a}",
    "movabs ${big}, %{a}",
    "mov cells(%rip), %{a}",
    "add %{a}, cells(%rip)",
    "lock xadd %{a}, cells+8(%rip)",
    "movb ${small}, cells+1(%rip)",
    "addl $0x12345, cells+8(%rip)",
    "imul $0x1234, cells(%rip), %{a}",
    "lea cells(%rip), %{a}; mov 8(%{a}), %{a}",
    "movups cells(%rip), %xmm0",
    "pshufd ${small}, constant(%rip), %xmm1",
    "pushq cells(%rip); pop %{a}",
    "mov %{a}, -8(%rsp); mov -8(%rsp), %{b}",
    "test %eax, %eax; j{if} {exit}",
    "cmp %ecx, %edx; j{if} {exit}; j{unless} {exit}2",
    "cmp %al, %cl; {{disp32}} j{if} {exit}",
    "cmpb ${small}, cells(%rip); j{if} {exit}",
    "jrcxz {exit}",
    "loop {exit}",
    "jrcxz {exit}; loop {exit}2; jrcxz {exit}",
    "jmp {exit}",
    "{{disp32}} jmp {exit}",
    "call probe",
    "push %{a}; call probe; pop %{b}",
    "sub $8, %rsp; call probe; add $8, %rsp",
    "call *probe_pointer(%rip)",
    "push %{a}; call *labs@GOTPCREL(%rip); pop %{b}; xor %edi, %edi; xor %edx, %edx",
    "jmp *labs@GOTPCREL(%rip)",
    "jmp *helper_pointer(%rip)",
    "ret",
]


def case(chance, name):
    def piece():
        a, b = chance.sample(REGISTERS, 2)
        numbers = {"big": chance.getrandbits(63), "small": chance.randrange(128)}
        conditions = dict(zip(["if", "unless"], chance.sample(CONDITIONS, 2)))
        return chance.choice(PIECES).format(a=a, b=b, exit=f".L{name}_", **numbers, **conditions)

    body = [chance.choice(["", "", "endbr64"]), piece(), piece(), piece(), "inc %rbx"]
    body += [f".L{name}_: not %rsi", f".L{name}_2: not %rdx", "ret"]
    return function(name, body) + f".nops {chance.choice([1, 3, 8, 16])}\n"


def function(name, body):
    return f".type {name}, @function\n{name}:\n" + "\n".join(body) + f"\n.size {name}, . - {name}\n"


def driver(name, call):
    saved = "rbx rbp r12 r13 r14 r15".split()
    cells = {register: f"registers+{8 * i}(%rip)" for i, register in enumerate(REGISTERS)}
    cells |= {"xmm0": "registers+120(%rip)", "xmm1": "registers+136(%rip)"}
    move = {register: "movups" if "xmm" in register else "mov" for register in cells}
    return function(
        name,
        [f"push %{register}" for register in saved]
        + [f"{move[register]} {cell}, %{register}" for register, cell in cells.items()]
        + [call]
        + [f"{move[register]} %{register}, {cell}" for register, cell in cells.items()]
        + [f"pop %{register}" for register in reversed(saved)]
        + ["ret"],
    )


def assembly(seed):
    chance = random.Random(seed)
    code = [
        function("probe", ["lea probe(%rip), %r10", "sub (%rsp), %r10", "ret"]),
        function("helper", ["add $0x1234, %r9", "ret"]),
    ]
    data = [".data", ".p2align 4", "constant: .quad 1, 2"]
    data += ["probe_pointer: .quad probe", "helper_pointer: .quad helper"]
    drivers = []
    for i in range(CASES):
        code.append(case(chance, f"case{i}"))
        data.append(f"pointer{i}: .quad case{i}")
        for kind, call in {"direct": f"call case{i}", "indirect": f"call *pointer{i}(%rip)"}.items():
            code.append(driver(f"{kind}{i}", call))
            drivers.append(f".quad {kind}{i}")
    data += [".globl drivers, driver_count", "drivers:", *drivers, f"driver_count: .quad {len(drivers)}"]
    return "\n".join([*code, *data, '.section .note.GNU-stack, "", @progbits', ""])


@cold_and_hot
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_registers_are_as_the_original_leaves_them(lab, seed, patch):
    (lab.dir / f"cases{seed}.s").write_text(assembly(seed))
    lab.build("counting/registers.c", f"cases{seed}.s", "-Wl,-z,now", **UNPROFILED)
    record_calls(lab, "./prog", env={"GMON2_PATCH": patch})
    found = [calls for name, calls in counts(lab).items() if name.startswith("case")]
    assert len(found) == CASES and set(found) <= {2 * STATES, "unknown"}
    assert found.count(2 * STATES) > 0.9 * CASES
    assert patch == "auto" or int(PprofFile(lab.dir / "gmon2.pb").summary["sites patched"]) > CASES
