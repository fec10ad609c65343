/* A chunk as bytes, for a store and for a save. docs/save-format.md gives the layout. */
#ifndef VP_WORLD_CHUNK_BYTES_H
#define VP_WORLD_CHUNK_BYTES_H

#include "base/bytes.h"
#include "world/world.h"

/* A view of bytes that have been read. */
typedef struct {
  vp_pos position;
  bool edited, awaited;
  uint32_t count, bits;
  const uint8_t *palette, *planes;
  vp_bytes whole;
} vp_chunk_record;

void vp_write_chunk(vp_writer *writer, const vp_chunk *chunk);
/* Checks the layout and the position, but not the cells. */
vp_status vp_read_chunk(vp_world *world, vp_reader *reader, vp_chunk_record *record);
/* Reads what vp_chunk_export() wrote, and checks its checksum. */
vp_status vp_read_exported(vp_world *world, vp_reader *reader, vp_chunk_record *record, uint32_t *checksum);
/* Checks the cells and makes them a block, which the caller owns. */
vp_status vp_record_data(vp_world *world, const vp_chunk_record *record, vp_chunk_data *data);

#endif
