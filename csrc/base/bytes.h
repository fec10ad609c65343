/* Serialisation: little-endian bytes, written and read the same way on every machine, and their checksum.
 * Neither the writer nor the reader ever goes outside its buffer, and both remember that they ran out, so one test
 * after many calls is enough. */
#ifndef VP_BASE_BYTES_H
#define VP_BASE_BYTES_H

#include "voxelpath.h"

/* Past its capacity a writer only counts, so a run with no buffer learns the size. */
typedef struct {
  uint8_t *bytes;
  size_t capacity, size;
} vp_writer;

/* Counts `size` bytes and returns their place, or NULL if they do not fit. */
uint8_t *vp_write_room(vp_writer *writer, size_t size);
void vp_write_bytes(vp_writer *writer, const void *bytes, size_t size);
/* Writes the lowest `size` bytes of the value, at most eight. */
void vp_write_number(vp_writer *writer, uint64_t value, size_t size);
void vp_write_double(vp_writer *writer, double value);
void vp_write_pos(vp_writer *writer, vp_pos pos);

/* Past its end a reader gives zeros. */
typedef struct {
  const uint8_t *next;
  size_t left;
  bool truncated; /* some read went past the end */
} vp_reader;

/* Skips `size` bytes and returns their place, or NULL if fewer are left. */
const uint8_t *vp_read_bytes(vp_reader *reader, uint64_t size);
/* Reads an unsigned number of `size` bytes, at most eight. */
uint64_t vp_read_number(vp_reader *reader, size_t size);
double vp_read_double(vp_reader *reader);
vp_pos vp_read_pos(vp_reader *reader);

/* The CRC-32 of zlib and PNG. */
uint32_t vp_crc32(const uint8_t *bytes, size_t size);

#endif
