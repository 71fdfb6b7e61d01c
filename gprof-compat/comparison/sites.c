#include "comparison/sites.h"

#include "support/intern.h"
#include "symbols/lambdas.h"

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *site_file_name(const struct site *site)
{
    return site->file ? base_name(site->file) : NULL;
}

GPtrArray *sites_of(const GPtrArray *functions)
{
    GPtrArray *sites = g_ptr_array_new();
    ARRAY_EACH(struct function, function, functions) {
        /* An invoker's file depends on whether its lambda was inlined. */
        const char *file =
            lambda_role(function) == LAMBDA_INVOKER ? NULL : function_declaration(function).file;
        const char *unit = intern(function->unit);
        bool is_included = file && unit && !g_str_equal(base_name(file), base_name(unit));
        struct site wanted = {function->module, file ? file : unit,
                              .includer = is_included ? unit : NULL};
        guint at = 0;
        while (at < sites->len &&
               memcmp(sites->pdata[at], &wanted, offsetof(struct site, functions)) != 0)
            at++;
        if (at == sites->len) {
            wanted.functions = g_ptr_array_new();
            g_ptr_array_add(sites, g_memdup2(&wanted, sizeof wanted));
        }
        g_ptr_array_add(((struct site *)sites->pdata[at])->functions, function);
    }
    return sites;
}

/* The two builds may be of checkouts in different places. */
static unsigned shared_path_components(const char *a, const char *b)
{
    unsigned shared = 0;
    for (size_t i = strlen(a), j = strlen(b); i && j && a[i - 1] == b[j - 1];) {
        i--;
        j--;
        shared += (!i || a[i - 1] == '/') && (!j || b[j - 1] == '/');
    }
    return shared;
}

static bool has_namesake_in_binary(const struct site *site)
{
    const struct function *function = site->functions->pdata[0];
    return function->unit || strstr(function->symbol, ".lto_priv.");
}

/* 0 if they cannot be the same. Else the module counts most, then the file, then the includer. */
static unsigned likeness(const struct site *old, const struct site *new,
                         const char *const programs[2])
{
    enum { SAME_MODULE = 1 << 20 };
    unsigned shared = old->file && new->file ? shared_path_components(old->file, new->file) : 0;
    bool have_other_files = old->file && new->file && !shared;
    if (have_other_files && (has_namesake_in_binary(old) || has_namesake_in_binary(new)))
        return 0;
    if (old->includer && new->includer && old->includer != new->includer)
        return 0;
    bool are_programs = old->module == programs[OLD] && new->module == programs[NEW];
    return 1 + (old->module == new->module || are_programs) * SAME_MODULE + 4 * shared +
           2 * (!old->file == !new->file) + (old->includer == new->includer);
}

void pair_sites(const GPtrArray *olds, const GPtrArray *news, const char *const programs[2])
{
    for (bool has_paired = true; has_paired;) {
        struct site *best[2] = {NULL, NULL};
        unsigned most = 0;
        ARRAY_EACH(struct site, old, olds) {
            for (guint i = 0; !old->partner && i < news->len; i++) {
                struct site *new = news->pdata[i];
                unsigned score = new->partner ? 0 : likeness(old, new, programs);
                if (score > most) {
                    most = score;
                    best[OLD] = old;
                    best[NEW] = new;
                }
            }
        }
        has_paired = best[OLD];
        if (has_paired) {
            best[OLD]->partner = best[NEW];
            best[NEW]->partner = best[OLD];
        }
    }
}

static bool has_summed_namesakes(const GPtrArray *sites, const GPtrArray *others)
{
    const struct site *site = sites->len == 1 ? sites->pdata[0] : NULL;
    if (!site || site->file || others->len < 2)
        return false;
    const struct site *first = others->pdata[0], *second = others->pdata[1];
    return !((const struct function *)site->functions->pdata[0])->binary &&
           first->module == second->module;
}

bool have_summed_namesakes(const GPtrArray *olds, const GPtrArray *news)
{
    return has_summed_namesakes(olds, news) || has_summed_namesakes(news, olds);
}

bool have_several_files(const GPtrArray *olds, const GPtrArray *news)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    ARRAY_EACH(const struct site, new, news) {
        g_hash_table_add(files, (char *)new->file);
    }
    ARRAY_EACH(const struct site, old, olds) {
        if (!old->partner)
            g_hash_table_add(files, (char *)old->file);
    }
    return g_hash_table_size(files) > 1;
}
