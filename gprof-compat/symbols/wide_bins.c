#include "symbols/wide_bins.h"

#include "support/intern.h"
#include "support/messages.h"
#include "symbols/names.h"

enum { SMALLEST_PIECE = 2, PIECES_OF_BIN = 64, MOST_FUNCTIONS_APART = 8 };

/* Code of one function, and few enough bytes to stand for a line. */
struct piece {
    uint64_t address, size;
};

struct spreader {
    struct profile *profile;
    struct binary *binary;
    GArray *functions, *pieces;
    bool may_join, has_joined;
};

static guint functions_up_to(const GArray *functions, uint64_t address)
{
    guint low = 0, high = functions->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(functions, struct function, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t next_start(const GArray *functions, uint64_t address)
{
    guint next = functions_up_to(functions, address);
    return next < functions->len ? g_array_index(functions, struct function, next).start
                                 : UINT64_MAX;
}

/* Returns their total size. */
static uint64_t cut_pieces(struct spreader *spreader, uint64_t first, uint64_t last)
{
    uint64_t total = 0;
    g_array_set_size(spreader->pieces, 0);
    for (asection *section = spreader->binary->file->sections; section; section = section->next) {
        uint64_t at = MAX(first, section->vma), end = MIN(last + 1, section->vma + section->size);
        uint64_t most = MAX((end - at) / PIECES_OF_BIN, SMALLEST_PIECE);
        while (section->flags & SEC_CODE && at < end) {
            struct piece piece = {at,
                                  MIN(most, MIN(end, next_start(spreader->functions, at)) - at)};
            g_array_append_val(spreader->pieces, piece);
            at += piece.size;
            total += piece.size;
        }
    }
    return total;
}

/* Returns false if the pieces are of few functions. */
static bool join_pieces(struct spreader *spreader, const struct stack *bin, uint64_t amount)
{
    const struct piece *pieces = (const struct piece *)spreader->pieces->data;
    uint64_t first = pieces[0].address, last = pieces[spreader->pieces->len - 1].address;
    const GArray *functions = spreader->functions;
    if (functions_up_to(functions, last) - functions_up_to(functions, first) < MOST_FUNCTIONS_APART)
        return false;
    g_autofree char *from = function_bare_name(binary_function_at(spreader->binary, first));
    g_autofree char *to = function_bare_name(binary_function_at(spreader->binary, last));
    g_autofree char *name = g_strconcat(from, "..", to, NULL);
    struct profile *profile = spreader->profile;
    const struct stored_frames *frames =
        profile_stored_frames(profile, &(struct stored_frame){.symbol = intern(name)}, 1);
    struct location *location =
        profile_described_location(profile, bin->frames[0]->key.mapping, first, frames);
    spreader->has_joined = true;
    return tally_add(&profile->samples, bin->labels, &(const struct location *){location}, 1,
                     amount);
}

static void spread(struct spreader *spreader, const struct stack *bin, uint64_t amount)
{
    struct profile *profile = spreader->profile;
    uint64_t first = bin->frames[0]->key.address;
    uint64_t size = bin->depth > 1 ? cut_pieces(spreader, first, bin->frames[1]->key.address) : 0;
    if (!size)
        profile_add_sample_at(profile, first, amount);
    else if (spreader->may_join && join_pieces(spreader, bin, amount))
        return;
    for (guint i = 0; size; i++) {
        const struct piece *piece = &g_array_index(spreader->pieces, struct piece, i);
        double share = (double)piece->size / (double)size;
        uint64_t part = (uint64_t)((double)amount * share + 0.5);
        size -= piece->size;
        part = size ? MIN(part, amount) : amount;
        amount -= part;
        profile_add_sample_at(profile, piece->address, part);
    }
}

void spread_wide_bins(struct symbolizer *symbolizer, bool may_join)
{
    struct profile *profile = symbolizer->profile;
    if (!profile->has_wide_bins)
        return;
    struct binary *binary =
        modules_binary(symbolizer->modules, modules_program(symbolizer->modules));
    g_autoptr(GArray) functions = binary_functions(binary);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    struct spreader spreader = {profile, binary, functions, pieces, .may_join = may_join};
    struct tally bins = profile->samples;
    tally_init(&profile->samples);
    TALLY_EACH(bin, &bins) {
        spread(&spreader, bin, tally_amount(&bins, bin));
    }
    tally_clear(&bins);
    profile->has_wide_bins = false;
    if (spreader.has_joined)
        note("a row FIRST..LAST is one bin, too wide to tell its functions apart; for narrower "
             "bins, profile a smaller range of addresses");
    profile->grid_to_write = (struct gmon_grid){0};
}
