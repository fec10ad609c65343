/* A chunk as bytes, for a store and for a save, in the layout that docs/save-format.md gives. The bit planes go out and
 * come in as they are, so a chunk costs little more than a copy. Nothing that is read is trusted: bytes that would
 * break an invariant of vp_cells are refused. */
#ifndef VP_WORLD_CHUNK_BYTES_H
#define VP_WORLD_CHUNK_BYTES_H

#include "base/bytes.h"
#include "world/world.h"

/* A chunk that has been read. It points into the reader's bytes. */
typedef struct {
  vp_pos position;
  bool edited, awaited;
  uint32_t count, bits; /* as in vp_cells */
  const uint8_t *palette, *planes;
  vp_bytes whole; /* all that vp_write_chunk() wrote */
} vp_chunk_record;

void vp_write_chunk(vp_writer *writer, const vp_chunk *chunk);
/* Checks the layout and the position, but not the cells. */
vp_status vp_read_chunk(vp_world *world, vp_reader *reader, vp_chunk_record *record);
/* Reads what vp_chunk_export() wrote, and checks its checksum. */
vp_status vp_read_exported(vp_world *world, vp_reader *reader, vp_chunk_record *record, uint32_t *checksum);
/* Checks the record's cells, and with VP_OK gives them as data that the caller owns. */
vp_status vp_record_data(vp_world *world, const vp_chunk_record *record, vp_chunk_data *data);

#endif
