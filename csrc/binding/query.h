/* Reading a query: its goals and its options. */
#ifndef VPL_QUERY_H
#define VPL_QUERY_H

#include "binding/handle.h"
#include "binding/record.h"

/* Reads all of a query but its start. `owner` is the index of a handle of its world. The query's journey is valid
 * until the next allocation. */
vp_query vpl_read_query(vpl_arena *arena, int table, int owner, vpl_kind owner_kind);

#endif
