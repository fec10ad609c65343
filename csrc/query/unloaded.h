/* The unloaded chunks that might change the answer to a query, which its outcome lists for the host.
 *
 * The list is sorted by how far out of the way each chunk is, and keeps only the nearest. It is advice: without memory
 * it is just shorter. */
#ifndef VP_QUERY_UNLOADED_H
#define VP_QUERY_UNLOADED_H

#include "query/state.h"

/* `corner` is the chunk's lowest cell. */
void vp_note_unloaded(vp_search *search, vp_pos corner);
/* Notes the chunks that either side of a proof ran into. */
void vp_note_unloaded_of_proof(vp_search *search, const vp_proof *proof);

#endif
