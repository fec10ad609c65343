/* The table of chunks, and the host's reads and edits of cells. A chunk that has no entry holds the background or, in a
 * world that loads, has yet to be asked for. An edit to part of a chunk asks for the rest first, and a bulk edit takes
 * the lock for one chunk at a time, so that the workers go on.
 * These functions need the lock held, unless they only read and are called on the host's thread. */
#ifndef VP_WORLD_CHUNKS_H
#define VP_WORLD_CHUNKS_H

#include "world/world.h"

/* The chunk's load, if one has begun and not ended; else NULL. */
vp_load *vp_chunk_loading(vp_world *world, vp_pos position);

/* Whether the host is to be asked for a chunk, by a query that began in `round`. `chunk` is its entry, or NULL. */
bool vp_chunk_askable(const vp_world *world, vp_pos position, const vp_chunk *chunk, uint32_t round);

/* Called without the lock: VP_OK if the host has no chunk of the box left to give, and else asks for some. */
vp_status vp_ask_for_box(vp_world *world, vp_box box);

/* Whether vp_world_next_round() has anything to do. */
static inline bool vp_has_declined_chunks(const vp_world *world) {
  return world->declined.count > 0;
}

/* Makes `data` the chunk's contents, and announces the change. It takes the data over even if it fails, for lack of
 * memory, which cannot happen to a chunk that has an entry. */
bool vp_chunk_put(vp_world *world, vp_pos position, vp_chunk_data data);

/* Marks a held chunk as awaited. */
void vp_chunk_await(vp_world *world, vp_pos position);

/* vp_world_set_bytes() in two steps, for a host that has to look up each entry of its palette: only those of the listed
 * values are read. These two are called without the lock. */
void vp_list_byte_values(const vp_world *world, const uint8_t *bytes, size_t count, vp_byte_values *values);
vp_status vp_world_set_listed_bytes(vp_world *world, vp_box box, const uint8_t *bytes, const vp_byte_values *values,
                                    const int32_t palette[256]);

#endif
