/* How /proc/PID/maps shows that a process takes knocks, and by which signal: by one inaccessible
 * page that is all that is left of a shared anonymous mapping. Its offset is this many pages, plus
 * the signal's number. The command shares this file. */
#ifndef GMON2_BEACON_LAYOUT_H
#define GMON2_BEACON_LAYOUT_H

enum { BEACON_BASE_PAGES = 300 };

#endif
