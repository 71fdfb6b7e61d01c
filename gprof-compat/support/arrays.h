/* Loops over GLib's arrays. Each declares its variable as a pointer to the type. */
#ifndef SUPPORT_ARRAYS_H
#define SUPPORT_ARRAYS_H

#include <glib.h>

/* Over the pointers in a GPtrArray, which may grow meanwhile. */
#define ARRAY_EACH(type, value, array)                                                             \
    for (guint value##_index = 0, value##_done = 0; !value##_done; value##_done = 1)               \
        for (__typeof__(type) *(value) = NULL;                                                     \
             value##_index < (array)->len && ((value) = (array)->pdata[value##_index], 1);         \
             value##_index++)

/* Over the elements of a GArray, which must not. */
#define FOR_EACH_IN(type, each, array)                                                             \
    for (__typeof__(type) *(each) = (void *)(array)->data;                                         \
         (each) && (each) < (__typeof__(type) *)(void *)(array)->data + (array)->len; (each)++)

#endif
