#include "plan/plan.h"

#include "plan/moves.h"
#include "plan/spare.h"
#include "support/messages.h"
#include "support/order.h"
#include "symbols/debug_files.h"

struct draft {
    struct survey survey;
    GArray *taps, *sites, *left_out;
    GString *missed_names;
    unsigned counted;
};

/* Runtimes that read their own code, or run it on stacks with no room to spare. */
static bool check_runtime(const struct image *image, const GArray *symbols, GError **error)
{
    static const struct {
        const char *symbol, *reason;
    } SIGNS[] = {
        {"JNI_CreateJavaVM", "a JVM inspects its own code"},
        {"coreclr_initialize", ".NET inspects its own code"},
        {"BORINGSSL_integrity_test", "a FIPS module checks the hash of its own code"},
        {"caml_try_realloc_stack", "OCaml's stacks have no room for counting"},
        {"__morestack", "split stacks have no room for counting"},
    };
    if (image_section_named(image, ".go.buildinfo") || image_section_named(image, ".gopclntab"))
        return fail(error, "Go inspects its own code");
    FOR_EACH_IN(const struct function_symbol, symbol, symbols)
    {
        for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
            if (g_str_equal(symbol->name, SIGNS[i].symbol))
                return fail(error, "%s", SIGNS[i].reason);
    }
    return true;
}

static bool check_routines(const struct survey *survey, GError **error)
{
    enum { START_UP_CODE_BYTES = 4096 }; /* crt1.o and its kin have little unwind data */
    uint64_t listed = 0, code = 0;
    bool calls_hook = false;
    FOR_EACH_IN(const struct routine, routine, survey->routines)
    {
        listed += routine->is_never_called && !routine->name ? 0 : routine->end - routine->start;
        calls_hook |= routine->counts_itself;
    }
    FOR_EACH_SECTION(section, survey->image)
    {
        code += section_is_code(section) && !section_is_plt(section) ? section->header.sh_size : 0;
    }
    if (code > 4 * listed + (listed ? START_UP_CODE_BYTES : 0))
        return fail(error, "it has neither symbols nor unwind data for most of its code");
    if (survey->imports_hook && !calls_hook)
        return fail(error, "it is unclear which of its functions were built with -pg");
    return true;
}

static void leave_out(struct draft *draft, uint64_t address, enum doubt doubt)
{
    struct left_out function = {image_file_offset(draft->survey.image, address), doubt};
    g_array_append_val(draft->left_out, function);
}

static void add_tap(struct draft *draft, const struct routine *routine, struct planned_tap tap)
{
    tap.spare = spare_register(&draft->survey, routine);
    g_array_append_val(draft->taps, tap);
}

/* Hops come last, so as to take no padding that a short function needs for itself. */
static void plan_functions(struct draft *draft)
{
    struct survey *survey = &draft->survey;
    struct planned_tap tap;
    FOR_EACH_IN(struct routine, routine, survey->routines)
    {
        routine->is_planned = !routine->is_never_called && !routine->counts_itself &&
                              !routine->doubt && !plan_jump(survey, routine, &tap);
        if (routine->is_planned)
            add_tap(draft, routine, tap);
    }
    FOR_EACH_IN(struct routine, routine, survey->routines)
    {
        if (routine->is_never_called)
            continue;
        if (routine->is_planned || routine->counts_itself) {
            draft->counted++;
        } else if (!routine->doubt && !plan_hop(survey, routine, &tap)) {
            add_tap(draft, routine, tap);
            draft->counted++;
        } else {
            enum doubt doubt = routine->doubt ? routine->doubt : plan_jump(survey, routine, &tap);
            leave_out(draft, routine->start, doubt);
        }
    }
}

/* Whatever is called in the gaps between routines, or within one whose end is only a guess. */
static void leave_out_unlisted(struct draft *draft)
{
    const struct survey *survey = &draft->survey;
    FOR_EACH_SECTION(section, survey->image)
    {
        if (!section_is_code(section) || section_is_plt(section) ||
            g_str_equal(section->name, ".init"))
            continue;
        for (uint64_t at = section->header.sh_addr; at < section_end(section); at++) {
            const struct routine *routine = routine_at(survey, at);
            if (routine && routine->is_sized)
                at = routine->end - 1;
            else if ((!routine || at != routine->start) && (marks_at(survey, at) & MARK_CALLED))
                leave_out(draft, at, DOUBT_UNLISTED);
        }
    }
}

static bool can_turn(const struct survey *survey, uint32_t site)
{
    const struct routine *holder = routine_at(survey, site);
    for (size_t i = 0; i < EXIT_SITE_SIZE; i++)
        if (marks_at(survey, site + i) & (i ? MARKS_OF_USE & ~MARK_POINTED_TO : MARK_READ))
            return false;
    return !holder || holder->doubt != DOUBT_HOLDS_DATA;
}

/* Until the taps are sorted, a site has its exit's address in place of the index. */
static void plan_exit(struct draft *draft, const struct import *import)
{
    struct planned_tap exit = {
        .import_name = import->name_address,
        .spare = NO_SPARE,
        .instruction_count = 1,
        .instructions = {{.size = EXIT_SITE_SIZE, .distance_at = EXIT_OPCODE_SIZE}},
    };
    bool misses_calls = import->has_missed_calls;
    if (import->is_hook)
        return;
    FOR_EACH_IN(const uint32_t, site, import->sites)
    {
        if (import->has_odd_site || !can_turn(&draft->survey, *site)) {
            misses_calls = true;
            continue;
        }
        if (!exit.address) {
            exit.address = *site + EXIT_OPCODE_SIZE;
            exit.kept = site == (void *)import->sites->data ? import->plt_lead : 0;
            g_array_append_val(draft->taps, exit);
        }
        g_array_append_vals(draft->sites, &(struct planned_site){*site, exit.address}, 1);
    }
    if (misses_calls)
        g_string_append_len(draft->missed_names, import->name, (gssize)strlen(import->name) + 1);
}

/* Taps and sites both start with their address. */
static int by_address(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static struct module_plan *assemble(struct draft *draft)
{
    g_array_sort(draft->taps, by_address);
    g_array_sort(draft->sites, by_address);
    FOR_EACH_IN(struct planned_site, site, draft->sites)
    {
        g_array_binary_search(draft->taps, &(uint32_t){site->tap}, by_address, &site->tap);
    }
    struct module_plan head = {draft->counted, draft->missed_names->len, draft->survey.image->head};
    head.plan.left_out_count = draft->left_out->len;
    head.plan.tap_count = draft->taps->len;
    head.plan.site_count = draft->sites->len;
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (void *)&head, sizeof head);
    GArray *parts[] = {draft->taps, draft->sites, draft->left_out};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_byte_array_append(bytes, (void *)parts[i]->data,
                            parts[i]->len * g_array_get_element_size(parts[i]));
    g_byte_array_append(bytes, (void *)draft->missed_names->str, draft->missed_names->len);
    return (void *)g_byte_array_free(bytes, FALSE);
}

struct module_plan *module_plan_make(struct image *image, const GArray *symbols, const char *name,
                                     GError **error)
{
    if (!check_runtime(image, symbols, error))
        return NULL;
    g_autofree uint8_t *marks = g_malloc0(image->code_end - image->code_start);
    g_autoptr(GArray) routines = g_array_new(FALSE, FALSE, sizeof(struct routine));
    g_autoptr(GHashTable) imports = g_hash_table_new_full(NULL, NULL, NULL, import_free);
    g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(struct reference));
    g_autoptr(GArray) data_uses = g_array_new(FALSE, FALSE, sizeof(struct reference));
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(struct import_load));
    g_autoptr(GArray) pads = g_array_new(FALSE, FALSE, sizeof(struct landing_pad));
    g_autoptr(GArray) taps = g_array_new(FALSE, FALSE, sizeof(struct planned_tap));
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(struct planned_site));
    g_autoptr(GArray) left_out = g_array_new(FALSE, FALSE, sizeof(struct left_out));
    g_autoptr(GString) missed_names = g_string_new(NULL);
    g_autofree char *task = g_strconcat("planning ", name, NULL);
    struct draft draft = {
        {image, .marks = marks, routines, imports, crossings, data_uses, loads, pads},
        taps,
        sites,
        left_out,
        missed_names,
        0};
    struct survey *survey = &draft.survey;
    ZydisDecoderInit(&survey->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

    survey_list_routines(survey, symbols);
    survey_list_imports(survey, symbols);
    survey_scan_code(survey, task);
    survey_scan_data(survey);
    survey_judge_entries(survey);
    survey_follow_loads(survey);
    if (!check_routines(survey, error))
        return NULL;
    plan_functions(&draft);
    leave_out_unlisted(&draft);
    g_autoptr(GList) slots = g_hash_table_get_values(imports);
    for (const GList *slot = slots; slot; slot = slot->next)
        plan_exit(&draft, slot->data);
    return assemble(&draft);
}
