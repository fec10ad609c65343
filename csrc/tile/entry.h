/* How a stale entry of the tile cache becomes valid again: by a tile that has been built, or because the edits that
 * made it stale have been undone.
 *
 * Games undo many edits: a door is shut, or a block that was placed is dug. An entry tells that by Zobrist hashing
 * (Zobrist, 1970), and goes back to its earlier tile without evaluating a cell. Two different sets of edits have the
 * same hash with a chance of one in 2^64.
 *
 * All of these need the world's lock. */
#ifndef VP_TILE_ENTRY_H
#define VP_TILE_ENTRY_H

#include "tile/profile.h"

/* Makes a stale entry valid with a tile equal to `tile`: one of its own two if it can, or else that one. */
void vp_tile_entry_revalidate(vp_memory *memory, vp_tile_entry *cached, vp_tile *tile, vp_tile_inputs inputs);

/* Must be told of every change within the entry's reach, before that makes it stale. `zobrist_key` is the change's. */
void vp_tile_entry_note_change(vp_tile_entry *cached, uint64_t zobrist_key);

/* Makes a stale entry valid if all edits since one of its checkpoints have been undone, and it still has that tile. */
void vp_tile_entry_roll_back(vp_memory *memory, vp_tile_entry *cached);

#endif
