#ifndef VP_WORLD_CHUNKS_H
#define VP_WORLD_CHUNKS_H

#include "world/world.h"

/* chunks.c, all with the lock held */
/* Makes `block` the chunk's contents, and takes it over even on failure. Announces the change. */
bool vp_chunk_put(vp_world *world, vp_pos position, vp_chunk_data data);

/* Marks a chunk that is held as awaited. */
void vp_chunk_await(vp_world *world, vp_pos position);

/* streaming.c, all with the lock held */
/* Whether the host is to be asked for a chunk, by a query that began in `round`. `chunk` is its entry, or NULL. */
bool vp_chunk_askable(const vp_world *world, vp_pos position, const vp_chunk *chunk, uint32_t round);

vp_load *vp_chunk_loading(vp_world *world, vp_pos position);

#endif
