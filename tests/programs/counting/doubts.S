/* A function for each thing that could make moving a function's start go wrong. Each takes a number
 * in rdi and returns one in rax. They are packed, with no padding unless it is written here. */
.macro FUNCTION name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Keeps padding out of a short jump's reach. */
.macro WALL name
FUNCTION \name
    .rept 48
    inc %rax
    .endr
    ret
END \name
.endm

    .text
WALL first_wall

FUNCTION helper
    lea 0x1000(%rdi), %rax
    ret
END helper

FUNCTION loop_at_start
1:  shr %rdi
    jnz 1b
    lea 7(%rdi), %rax
    ret
END loop_at_start

FUNCTION loop_after_endbr
    endbr64
1:  shr %rdi
    jnz 1b
    lea 8(%rdi), %rax
    ret
END loop_after_endbr

FUNCTION branch_into_start
    xor %eax, %eax
1:  inc %eax
    shr %rdi
    jnz 1b
    ret
END branch_into_start

FUNCTION table_into_start
    xor %eax, %eax
1:  inc %eax
    shr %rdi
    setnz %cl
    movzbl %cl, %ecx
    lea 3f(%rip), %rdx
    movslq (%rdx, %rcx, 4), %rcx
    add %rdx, %rcx
    jmp *%rcx
2:  ret
    .section .rodata
    .p2align 2
3:  .long 2b - 3b, 1b - 3b
    .text
END table_into_start

FUNCTION table_to_start
1:  shr %rdi
    setnz %cl
    movzbl %cl, %ecx
    lea 3f(%rip), %rdx
    jmp *(%rdx, %rcx, 8)
2:  mov $3, %eax
    ret
    .data
    .p2align 3
3:  .quad 2b, 1b
    .text
END table_to_start

/* The distance of the label is in no table. */
FUNCTION computed_label
    xor %eax, %eax
1:  inc %eax
    lea 2f(%rip), %rdx
    shr %rdi
    jz 2f
    sub $2f - 1b, %rdx
    jmp *%rdx
2:  ret
END computed_label

/* Only an exception would come to the label. */
FUNCTION pad_in_start
    .cfi_lsda 0x1b, .Lexception_table
    xor %eax, %eax
1:  lea 0x100(%rdi), %rax
    ret
END pad_in_start
    .section .gcc_except_table, "a"
.Lexception_table:
    .byte 0xff, 0xff, 1, 4
    .byte 0, 2, 1b - pad_in_start, 0
    .text

FUNCTION one_byte
    ret
END one_byte

FUNCTION four_bytes
    mov %rdi, %rax
    ret
END four_bytes

FUNCTION reads_itself
    mov reads_itself(%rip), %rax
    ret
END reads_itself

FUNCTION holds_data
    mov %edi, %eax
    jmp 1f
    .byte 0x06, 0x07, 0xe8, 0x48, 0xb8
1:  add $0x100, %eax
    ret
END holds_data

/* The data decodes, and hides the branch after it. */
FUNCTION data_hides_branch
    xor %eax, %eax
1:  inc %eax
    shr %rdi
    jmp 2f
    .byte 0x05
2:  jnz 1b
    nop
    nop
    ret
END data_hides_branch

FUNCTION passes_flags
    mov $0, %eax
    test $1, %dil
    jmp takes_flags
END passes_flags

FUNCTION takes_flags
    mov $0x100, %eax
    setnz %al
    ret
END takes_flags

FUNCTION lends_flags
    mov $0, %eax
    test $1, %dil
    call keeps_flags
    setnz %al
    ret
END lends_flags

FUNCTION keeps_flags
    lea 0x100(%rdi), %rdx
    ret
END keeps_flags

FUNCTION hides_caller
    .cfi_undefined %rip
    lea 0x100(%rdi), %rax
    ret
END hides_caller

FUNCTION passes_red_zone
    mov %rdi, -16(%rsp)
    jmp takes_red_zone
END passes_red_zone

FUNCTION takes_red_zone
    mov -16(%rsp), %rax
    ret
END takes_red_zone

FUNCTION runs_on
    add $0x100, %rdi
END runs_on

FUNCTION is_run_into
    lea 0x100(%rdi), %rax
    ret
END is_run_into

FUNCTION system_call_first
    push $39
    pop %rax
    syscall
    mov %rdi, %rax
    ret
END system_call_first

/* V8 copies and sums its builtins. */
FUNCTION Builtins_Add
    lea 0x100(%rdi), %rax
    ret
END Builtins_Add

FUNCTION with_endbr
    endbr64
    lea 0x100(%rdi), %rax
    ret
END with_endbr

FUNCTION short_branch_first
    test %edi, %edi
    jz 1f
    lea 1(%rdi), %rax
    ret
1:  mov $9, %eax
    ret
END short_branch_first

FUNCTION call_first
    push %rbx
    call helper
    pop %rbx
    ret
END call_first

FUNCTION tail_call_first
    {disp32} jmp with_endbr
END tail_call_first

FUNCTION keeps_r11
    mov %rdi, %r11
    call helper
    mov %r11, %rax
    ret
END keeps_r11

FUNCTION has_cold_part
    push %rbx
    .cfi_adjust_cfa_offset 8
    mov %rdi, %rbx
    test $1, %bl
    jnz has_cold_part.cold
.Lwarm_again:
    mov %rbx, %rax
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
END has_cold_part

FUNCTION has_cold_part.cold
    .cfi_adjust_cfa_offset 8
    adc $0x100, %rbx
    jmp .Lwarm_again
END has_cold_part.cold

FUNCTION loops_through_cold_part
    lea 0x100(%rdi), %rax
    shr %rdi
    jnz loops_through_cold_part.cold
    ret
END loops_through_cold_part

FUNCTION loops_through_cold_part.cold
    shr $1, %rdi
    {disp32} jmp loops_through_cold_part
END loops_through_cold_part.cold

WALL second_wall

FUNCTION one_byte_and_padding
    ret
END one_byte_and_padding
    .nops 16

FUNCTION short_near_padding
    mov %edi, %eax
    ret
END short_near_padding

FUNCTION branch_near_padding
    xor %eax, %eax
1:  inc %eax
    shr %rdi
    jnz 1b
    ret
END branch_near_padding

.section .note.GNU-stack, "", @progbits
