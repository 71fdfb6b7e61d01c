#include "window/family.h"

#include <unistd.h>

#include "window/invitation.h"
#include "window/knock.h"

enum {
    /* A busy process sees the window's end at its next sample, with no knock. */
    TIME_TO_NOTICE = 20000,
    FIRST_KNOCK_INTERVAL = 20000,
    PATIENCE_FOR_ANSWER = 2 * G_USEC_PER_SEC,
    PATIENCE_FOR_PART = 30 * G_USEC_PER_SEC,
    /* Reading a process's mappings holds up its own changes to them. */
    MOST_SEARCHES_SKIPPED = 16,
    /* Each takes a descriptor. */
    MOST_INVITATIONS_AT_ONCE = 100,
};

enum standing { IS_OUTSIDE, IS_DUE, IS_INVITED, IS_RECORDING, IS_DONE };

enum trouble { NO_TROUBLE, NO_RUNTIME, DEAF, CLOSED, NO_PLACE, NO_ANSWER, TROUBLE_COUNT };

static const char *const TROUBLES[TROUBLE_COUNT] = {
    [NO_RUNTIME] = "has no libgmon2, or an older release linked statically",
    [DEAF] = DEAF_RUNTIME_CAUSES,
    [CLOSED] = "is another user's or not dumpable, so only root can record it",
    [NO_PLACE] = "has no /tmp, /dev/shm, /var/tmp or current directory that can take a file",
    [NO_ANSWER] = "did not answer: it is stopped, blocks or awaits the runtime's signal in all "
                  "threads, has a blocking signalfd for it, has no descriptor to spare, or may not "
                  "open files in its /tmp",
};

struct member {
    struct target target;
    enum standing standing;
    enum trouble trouble;
    bool is_alive, has_recorded;
    unsigned searches_to_skip, searches_skipped_last;
    struct invitation invitation;
    gint64 first_knock, next_knock, knock_interval;
};

struct family {
    struct window *window;
    pid_t head;
    ino_t pid_namespace; /* this command's */
    GHashTable *members; /* by ID */
    unsigned invitations;
};

static GHashTableIter *first_member(const struct family *family, GHashTableIter *place)
{
    g_hash_table_iter_init(place, family->members);
    return place;
}

#define MEMBERS_EACH(each, family)                                                                 \
    for (GHashTableIter place, *next = first_member(family, &place); next; next = NULL)            \
        for (struct member * (each); g_hash_table_iter_next(next, NULL, (void **)&(each));)

static void add_member(struct family *family, pid_t id)
{
    struct target target;
    if (g_hash_table_contains(family->members, GINT_TO_POINTER(id)) || !target_read(id, &target))
        return;
    struct member member = {target, .is_alive = true};
    g_hash_table_insert(family->members, GINT_TO_POINTER(id), g_memdup2(&member, sizeof member));
}

struct family *family_new(struct window *window, pid_t head)
{
    struct family *family = g_new0(struct family, 1);
    struct target self = {0};
    target_read(getpid(), &self);
    *family = (struct family){window, head, self.pid_namespace,
                              .members = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    add_member(family, head);
    return family;
}

static void begin_knocking(struct member *member, gint64 first)
{
    member->first_knock = member->next_knock = first;
    member->knock_interval = FIRST_KNOCK_INTERVAL;
}

static void end_invitation(struct family *family, struct member *member, enum standing standing)
{
    if (member->standing == IS_INVITED) {
        invitation_withdraw(&member->invitation);
        family->invitations--;
    }
    member->standing = standing;
    member->first_knock = 0;
}

/* It is looked at again, but ever more seldom. */
static void leave_outside(struct family *family, struct member *member, enum trouble trouble)
{
    end_invitation(family, member, IS_OUTSIDE);
    member->trouble = trouble;
    member->searches_skipped_last =
        MIN(2 * member->searches_skipped_last + 1, MOST_SEARCHES_SKIPPED);
    member->searches_to_skip = member->searches_skipped_last;
}

static char *letter_key(ino_t pid_namespace, pid_t inner_id)
{
    return g_strdup_printf("%ju %d", (uintmax_t)pid_namespace, inner_id);
}

/* From a letter_key to the standing that the process's letters give it. */
static GHashTable *read_standings(const GArray *answers)
{
    GHashTable *standings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ANSWERS_EACH(answer, answers) {
        if (answer->state == LETTER_POSTED_AT_EXEC || answer->state == LETTER_MOVED)
            continue;
        g_autofree char *key = letter_key(answer->box->pid_namespace, answer->process);
        if (answer->state == LETTER_RECORDS || !g_hash_table_contains(standings, key))
            g_hash_table_insert(
                standings, g_steal_pointer(&key),
                GINT_TO_POINTER(answer->state == LETTER_RECORDS ? IS_RECORDING : IS_DONE));
    }
    return standings;
}

static void read_letters(struct family *family)
{
    /* Before the letters are read, so that they hold each answer that is seen here. */
    MEMBERS_EACH(invited, family) {
        if (invited->standing == IS_INVITED && invitation_is_answered(&invited->invitation))
            end_invitation(family, invited, IS_OUTSIDE);
    }
    g_autoptr(GArray) answers = window_answers(family->window);
    /* A daemon's parent may have gone before any search. */
    ANSWERS_EACH(answer, answers) {
        if (answer->state == LETTER_RECORDS && answer->box->pid_namespace == family->pid_namespace)
            add_member(family, answer->process);
    }
    g_autoptr(GHashTable) standings = read_standings(answers);
    MEMBERS_EACH(member, family) {
        g_autofree char *key = letter_key(member->target.pid_namespace, member->target.inner_id);
        enum standing standing = GPOINTER_TO_INT(g_hash_table_lookup(standings, key));
        member->has_recorded |= standing != IS_OUTSIDE;
        bool is_on_its_way = member->standing == IS_DUE || member->standing == IS_INVITED;
        if (standing != member->standing && (standing != IS_OUTSIDE || !is_on_its_way))
            end_invitation(family, member, standing);
    }
}

static bool refresh(struct member *member)
{
    return member->is_alive = member->is_alive && target_read(member->target.id, &member->target);
}

static void consider(struct family *family, struct member *member)
{
    static const enum trouble TROUBLE_OF[] = {
        [HAS_NO_RUNTIME] = NO_RUNTIME, [HAS_DEAF_RUNTIME] = DEAF, [IS_CLOSED_TO_US] = CLOSED};
    int signal = 0;
    if (member->searches_to_skip) {
        member->searches_to_skip--;
        return;
    }
    enum reach reach = target_reach(&member->target, &signal);
    if (reach == TAKES_KNOCKS)
        member->standing = IS_DUE;
    else if (refresh(member))
        leave_outside(family, member, TROUBLE_OF[reach]);
}

/* Its ID may go to another process. One that was only passing is not worth a warning. */
static gboolean forget_if_gone(G_GNUC_UNUSED void *id, void *value, void *family)
{
    struct member *member = value;
    if (!refresh(member))
        end_invitation(family, member, IS_DONE);
    return !member->is_alive;
}

void family_search(struct family *family)
{
    g_hash_table_foreach_remove(family->members, forget_if_gone, family);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    MEMBERS_EACH(known, family) {
        g_hash_table_add(ids, GINT_TO_POINTER(known->target.id));
    }
    add_descendants(ids);
    /* The head takes the time of its ended children with it. */
    double cpu_seconds = cpu_seconds_of(ids);
    struct target head;
    if (target_read(family->head, &head))
        window_note_cpu_time(family->window, cpu_seconds);
    g_autoptr(GList) found = g_hash_table_get_keys(ids);
    for (const GList *id = found; id; id = id->next)
        add_member(family, GPOINTER_TO_INT(id->data));
    read_letters(family);
    MEMBERS_EACH(member, family) {
        if (member->standing == IS_OUTSIDE && family->window->phase != WINDOW_IS_OVER)
            consider(family, member);
    }
}

/* Ever more seldom, as each may interrupt a wait. Returns false once it is time to give up. */
static bool knock_if_due(struct member *member, uint32_t token, gint64 patience)
{
    gint64 now = g_get_monotonic_time();
    if (now < member->next_knock)
        return true;
    if (!refresh(member))
        return false;
    if (now - member->first_knock > (member->target.is_stopped ? PATIENCE_FOR_ANSWER : patience))
        return false;
    if (target_knock(&member->target, token))
        member->knock_interval = MIN(2 * member->knock_interval, PATIENCE_FOR_ANSWER / 4);
    member->next_knock = now + member->knock_interval;
    return true;
}

static bool await_answer(struct family *family, struct member *member)
{
    if (member->standing == IS_DUE && family->invitations < MOST_INVITATIONS_AT_ONCE) {
        if (!invitation_make(&member->invitation, family->window, &member->target)) {
            leave_outside(family, member, NO_PLACE);
            return false;
        }
        family->invitations++;
        member->standing = IS_INVITED;
        begin_knocking(member, g_get_monotonic_time());
    }
    if (member->standing == IS_INVITED &&
        !knock_if_due(member, member->invitation.token, PATIENCE_FOR_ANSWER))
        leave_outside(family, member, NO_ANSWER);
    return member->standing == IS_DUE || member->standing == IS_INVITED;
}

static bool await_part(struct family *family, struct member *member)
{
    if (member->standing != IS_RECORDING)
        return false;
    if (!member->first_knock)
        begin_knocking(member, family->window->closed + TIME_TO_NOTICE);
    return knock_if_due(member, 0, PATIENCE_FOR_PART);
}

bool family_knock(struct family *family)
{
    bool is_over = family->window->phase == WINDOW_IS_OVER, awaits = false;
    read_letters(family);
    MEMBERS_EACH(member, family) {
        if (is_over && member->standing == IS_INVITED)
            leave_outside(family, member, NO_ANSWER);
        awaits |= (is_over ? await_part : await_answer)(family, member);
    }
    return awaits;
}

unsigned family_count_alive(const struct family *family)
{
    return g_hash_table_size(family->members);
}

unsigned family_count_recording(const struct family *family)
{
    unsigned count = 0;
    MEMBERS_EACH(member, family) {
        count += member->standing == IS_RECORDING;
    }
    return count;
}

void family_leave(struct family *family)
{
    struct {
        unsigned count;
        pid_t lowest;
    } sufferers[TROUBLE_COUNT] = {0};
    MEMBERS_EACH(member, family) {
        end_invitation(family, member, IS_DONE);
        /* One that was seen just once may have been starting. */
        bool is_lasting = member->searches_skipped_last > 1 || member->trouble >= CLOSED;
        enum trouble trouble =
            member->has_recorded || !is_lasting || !refresh(member) ? NO_TROUBLE : member->trouble;
        if (!sufferers[trouble].count++ || member->target.id < sufferers[trouble].lowest)
            sufferers[trouble].lowest = member->target.id;
    }
    for (enum trouble trouble = NO_RUNTIME; trouble < TROUBLE_COUNT; trouble++) {
        g_autofree char *text = g_strconcat("is left out, as it ", TROUBLES[trouble], NULL);
        warn_of_processes(sufferers[trouble].count, sufferers[trouble].lowest, text);
    }
}
