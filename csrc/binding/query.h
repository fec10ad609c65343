/* Reading a query: its goals and its options. */
#ifndef VPL_QUERY_H
#define VPL_QUERY_H

#include "binding/handle.h"
#include "binding/record.h"

/* All but the start; `owner` is the index of a handle of its world. The journey is good until the next allocation. */
vp_query vpl_read_query(vpl_arena *arena, int table, int owner, vpl_kind owner_kind);

#endif
