#include "base/bytes.h"

#include <string.h>

#include "base/assert.h"

uint8_t *vp_write_room(vp_writer *writer, size_t size) {
  size_t start = writer->size;
  writer->size = size > SIZE_MAX - start ? SIZE_MAX : start + size;
  if (!writer->bytes || writer->size > writer->capacity) {
    return NULL;
  }
  return writer->bytes + start;
}

void vp_write_bytes(vp_writer *writer, const void *bytes, size_t size) {
  uint8_t *room = vp_write_room(writer, size);
  if (room && size) {
    memcpy(room, bytes, size);
  }
}

void vp_write_number(vp_writer *writer, uint64_t value, size_t size) {
  VP_ASSERT(size <= sizeof value);
  uint8_t *room = vp_write_room(writer, size);
  if (!room) {
    return;
  }
  for (size_t i = 0; i < size; i++) {
    room[i] = (uint8_t)(value >> (8 * i));
  }
}

void vp_write_double(vp_writer *writer, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  vp_write_number(writer, bits, sizeof bits);
}

void vp_write_pos(vp_writer *writer, vp_pos pos) {
  vp_write_number(writer, (uint32_t)pos.x, sizeof pos.x);
  vp_write_number(writer, (uint32_t)pos.y, sizeof pos.y);
  vp_write_number(writer, (uint32_t)pos.z, sizeof pos.z);
}

const uint8_t *vp_read_bytes(vp_reader *reader, uint64_t size) {
  if (reader->truncated || size > reader->left) {
    *reader = (vp_reader){.truncated = true};
    return NULL;
  }

  const uint8_t *bytes = reader->next;
  /* An empty reader may hold NULL, to which not even 0 may be added. */
  if (size) {
    reader->next += size;
  }
  reader->left -= (size_t)size;
  return bytes;
}

uint64_t vp_read_number(vp_reader *reader, size_t size) {
  VP_ASSERT(size <= sizeof(uint64_t));
  const uint8_t *bytes = vp_read_bytes(reader, size);
  if (!bytes) {
    return 0;
  }

  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) {
    value |= (uint64_t)bytes[i] << (8 * i);
  }
  return value;
}

double vp_read_double(vp_reader *reader) {
  uint64_t bits = vp_read_number(reader, sizeof bits);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

vp_pos vp_read_pos(vp_reader *reader) {
  vp_pos pos;
  pos.x = (int32_t)(uint32_t)vp_read_number(reader, sizeof pos.x);
  pos.y = (int32_t)(uint32_t)vp_read_number(reader, sizeof pos.y);
  pos.z = (int32_t)(uint32_t)vp_read_number(reader, sizeof pos.z);
  return pos;
}

/* The checksum takes eight bytes at a time, by the method called slicing-by-8. The polynomial's bits are reversed. */
#define CRC_POLYNOMIAL 0xEDB88320u
enum { CRC_SLICES = 8 };

/* tables[n][b] is the remainder of byte b followed by n zero bytes. It is linear in b, so making the tables anew takes
 * about a microsecond, and no state is shared between threads. */
static void make_crc_tables(uint32_t tables[CRC_SLICES][256]) {
  uint32_t remainder = 1;
  for (int n = 0; n < CRC_SLICES; n++) {
    uint32_t *table = tables[n];
    for (uint32_t bit = 128; bit; bit >>= 1) {
      remainder = (remainder >> 1) ^ (remainder & 1 ? CRC_POLYNOMIAL : 0);
      table[bit] = remainder;
    }

    table[0] = 0;
    for (uint32_t bit = 2; bit < 256; bit <<= 1) {
      for (uint32_t low = 1; low < bit; low++) {
        table[bit + low] = table[bit] ^ table[low];
      }
    }
  }
}

uint32_t vp_crc32(const uint8_t *bytes, size_t size) {
  uint32_t tables[CRC_SLICES][256];
  make_crc_tables(tables);

  uint32_t crc = UINT32_MAX;
  while (size >= CRC_SLICES) {
    crc ^= bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    uint32_t first_half =
        tables[7][crc & 255] ^ tables[6][crc >> 8 & 255] ^ tables[5][crc >> 16 & 255] ^ tables[4][crc >> 24];
    uint32_t second_half = tables[3][bytes[4]] ^ tables[2][bytes[5]] ^ tables[1][bytes[6]] ^ tables[0][bytes[7]];
    crc = first_half ^ second_half;
    bytes += CRC_SLICES;
    size -= CRC_SLICES;
  }

  for (size_t i = 0; i < size; i++) {
    crc = (crc >> 8) ^ tables[0][(crc ^ bytes[i]) & 255];
  }
  return ~crc;
}
