/* Each reader adds to a profile. After a failure, the profile is good only for freeing. */
#ifndef READERS_READERS_H
#define READERS_READERS_H

#include "model/profile.h"

/* Of one file: its samples, locations, strings, arcs and the like. */
enum { MAX_ENTRIES = 50000000 };

/* Any kind of file, compressed or not. */
bool read_profile_file(struct profile *profile, const char *path, GError **error);
bool read_profile_files(struct profile *profile, char *const *paths, size_t count, GError **error);

/* formats.c: tells the formats apart. The first goes by the start of a file. */
bool check_profile_start(const uint8_t *data, size_t size, GError **error);
bool read_profile(struct profile *profile, const uint8_t *data, size_t size, GError **error);

/* Each format. A reader may count on its test having passed. */
bool is_gmon(const uint8_t *data, size_t size);
bool read_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error);

bool is_bsd44_gmon(const uint8_t *data, size_t size);
bool may_begin_old_bsd_gmon(const uint8_t *data, size_t size);
bool is_old_bsd_gmon(const uint8_t *data, size_t size);
bool read_bsd_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error);

bool is_gperftools(const uint8_t *data, size_t size);
bool read_gperftools(struct profile *profile, const uint8_t *data, size_t size, GError **error);

bool may_begin_pprof(const uint8_t *data, size_t size);
/* The number of its entries, or 0 if it is not made of whole fields. It stops past the limit. */
uint64_t count_pprof_entries(const uint8_t *data, size_t size);
bool read_pprof(struct profile *profile, const uint8_t *data, size_t size, GError **error);

/* Failures that several readers have. */
bool fail_on_overflow(GError **error);
bool fail_on_entries(GError **error);
bool fail_truncated(size_t size, GError **error);
bool fail_on_other_event(const struct profile *profile, const char *event, GError **error);

#endif
