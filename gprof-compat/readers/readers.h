/* Each reader adds to a profile. After a failure, the profile is good only for freeing. */
#ifndef READERS_READERS_H
#define READERS_READERS_H

#include "model/profile.h"

/* Either kind of file, compressed or not. */
bool read_profile_file(struct profile *profile, const char *path, GError **error);
bool read_profile_files(struct profile *profile, char *const *paths, size_t count, GError **error);

bool read_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error);
bool read_pprof(struct profile *profile, const uint8_t *data, size_t size, GError **error);

/* Failures that both readers have. */
bool fail_on_overflow(GError **error);
bool fail_on_other_event(const struct profile *profile, const char *event, GError **error);

#endif
