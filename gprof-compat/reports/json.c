#include "reports/json.h"

#include "model/waits.h"

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *json_seconds(uint64_t nanoseconds)
{
    double seconds = (double)nanoseconds / NS_PER_SECOND;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(seconds,
                                    g_ascii_formatd(digits, sizeof digits, "%.15g", seconds));
}

json_object *json_amount(const struct profile *profile, uint64_t amount)
{
    return profile->event ? json_object_new_uint64(amount) : json_seconds(amount);
}

json_object *json_fraction(const struct profile *profile, double amount)
{
    double value = profile->event ? amount : amount / NS_PER_SECOND;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(value, g_ascii_formatd(digits, sizeof digits, "%.9g", value));
}

void json_add_calls(json_object *object, const char *key, uint64_t calls, bool are_unknown)
{
    json_object_object_add(object, key, are_unknown ? NULL : json_object_new_uint64(calls));
    if (are_unknown)
        json_object_object_add(object, "calls_unknown", json_object_new_boolean(true));
}

json_object *json_unit(const struct profile *profile)
{
    return json_text(profile->event ? profile->event : "seconds");
}

void json_add_timing(json_object *root, const struct profile *profile)
{
    /* Seconds, even if the profile measures events. */
    json_object *elapsed = profile->duration_ns > 0 ? json_seconds(profile->duration_ns) : NULL;
    json_object_object_add(root, "elapsed", elapsed);
    json_object_object_add(root, "wall", json_object_new_boolean(profile->measures_wall));
    json_object_object_add(root, "mostly_waited",
                           json_object_new_boolean(profile_mostly_waited(profile)));
}

GString *json_finish(json_object *root, int flags)
{
    GString *out =
        g_string_new(json_object_to_json_string_ext(root, flags | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(root);
    return g_string_append_c(out, '\n');
}
