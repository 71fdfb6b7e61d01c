#ifndef SUPPORT_ORDER_H
#define SUPPORT_ORDER_H

/* -1, 0 or 1, for sorting numbers that are too wide to subtract. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
