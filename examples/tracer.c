/* Prints every call of a program on stderr, indented by its depth:
 *
 *     cc -finstrument-functions -rdynamic -D_GNU_SOURCE program.c tracer.c -lgmon2
 *
 * -rdynamic lets dladdr name the program's global functions. */
#include <dlfcn.h>
#include <gmon2.h>
#include <stdio.h>
#include <unistd.h>

static _Thread_local int depth;

static void print_entry(void *stream, uintptr_t caller, uintptr_t callee)
{
    Dl_info symbol;
    (void)caller;
    if (dladdr((void *)callee, &symbol) && symbol.dli_sname)
        fprintf(stream, "[%d] %*s%s {\n", gettid(), 2 * depth++, "", symbol.dli_sname);
    else
        fprintf(stream, "[%d] %*s%p {\n", gettid(), 2 * depth++, "", (void *)callee);
}

static void print_exit(void *stream, uintptr_t caller, uintptr_t callee)
{
    (void)caller, (void)callee;
    depth -= depth > 0;
    fprintf(stream, "[%d] %*s}\n", gettid(), 2 * depth, "");
}

__attribute__((constructor, no_instrument_function)) static void start_tracing(void)
{
    const struct gmon2_callbacks callbacks = {
        .size = sizeof callbacks,
        .function_entry = print_entry,
        .function_exit = print_exit,
    };
    if (gmon2_add_hook(&callbacks, stderr) != 0)
        fputs("tracer: cannot add the hook\n", stderr);
}
