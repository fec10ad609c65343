/* Little-endian bytes, written and read the same way on every machine. */
#ifndef VP_BASE_BYTES_H
#define VP_BASE_BYTES_H

#include "voxelpath.h"

/* Past its capacity it only counts, so a run with none learns the size. */
typedef struct {
  uint8_t *bytes;
  size_t capacity, size;
} vp_writer;

/* Past its end it gives zeros and notes that it is cut, so one test after many reads is enough. */
typedef struct {
  const uint8_t *next;
  size_t left;
  bool cut;
} vp_reader;

/* Counts `size` bytes and gives their place; NULL if they do not fit. */
uint8_t *vp_write_room(vp_writer *writer, size_t size);
void vp_write_bytes(vp_writer *writer, const void *bytes, size_t size);
void vp_write_number(vp_writer *writer, uint64_t value, size_t size);
void vp_write_double(vp_writer *writer, double value);
void vp_write_pos(vp_writer *writer, vp_pos pos);

/* NULL if fewer are left. */
const uint8_t *vp_read_bytes(vp_reader *reader, uint64_t size);
uint64_t vp_read_number(vp_reader *reader, size_t size);
double vp_read_double(vp_reader *reader);
vp_pos vp_read_pos(vp_reader *reader);

/* As in zlib and PNG. */
uint32_t vp_crc32(const uint8_t *bytes, size_t size);

#endif
