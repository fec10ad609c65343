#include "base/bytes.h"

#include <string.h>

uint8_t *vp_write_room(vp_writer *writer, size_t size) {
  size_t start = writer->size;
  writer->size = size > SIZE_MAX - start ? SIZE_MAX : start + size;
  return writer->bytes && writer->size <= writer->capacity ? writer->bytes + start : NULL;
}

void vp_write_bytes(vp_writer *writer, const void *bytes, size_t size) {
  uint8_t *room = vp_write_room(writer, size);
  if (room && size) {
    memcpy(room, bytes, size);
  }
}

void vp_write_number(vp_writer *writer, uint64_t value, size_t size) {
  uint8_t *room = vp_write_room(writer, size);
  for (size_t i = 0; room && i < size; i++) {
    room[i] = (uint8_t)(value >> 8 * i);
  }
}

void vp_write_double(vp_writer *writer, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  vp_write_number(writer, bits, 8);
}

void vp_write_pos(vp_writer *writer, vp_pos pos) {
  vp_write_number(writer, (uint32_t)pos.x, 4);
  vp_write_number(writer, (uint32_t)pos.y, 4);
  vp_write_number(writer, (uint32_t)pos.z, 4);
}

const uint8_t *vp_read_bytes(vp_reader *reader, uint64_t size) {
  if (reader->cut || size > reader->left) {
    *reader = (vp_reader){.cut = true};
    return NULL;
  }
  const uint8_t *bytes = reader->next;
  if (size) {
    reader->next += size;
  }
  reader->left -= (size_t)size;
  return bytes;
}

uint64_t vp_read_number(vp_reader *reader, size_t size) {
  const uint8_t *bytes = vp_read_bytes(reader, size);
  uint64_t value = 0;
  for (size_t i = 0; bytes && i < size; i++) {
    value |= (uint64_t)bytes[i] << 8 * i;
  }
  return value;
}

double vp_read_double(vp_reader *reader) {
  uint64_t bits = vp_read_number(reader, 8);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

vp_pos vp_read_pos(vp_reader *reader) {
  int32_t axes[3];
  for (int axis = 0; axis < 3; axis++) {
    axes[axis] = (int32_t)(uint32_t)vp_read_number(reader, 4);
  }
  return (vp_pos){axes[0], axes[1], axes[2]};
}

/* tables[n][b] is the remainder of byte b followed by n zero bytes. It is linear in b, so making the tables anew takes
 * about a microsecond, and no state is shared between threads. */
static void make_tables(uint32_t tables[8][256]) {
  uint32_t remainder = 1;
  for (int n = 0; n < 8; n++) {
    uint32_t *table = tables[n];
    for (uint32_t bit = 128; bit; bit >>= 1) {
      table[bit] = remainder = remainder >> 1 ^ (remainder & 1 ? 0xEDB88320u : 0);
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
  uint32_t tables[8][256];
  uint32_t crc = UINT32_MAX;
  make_tables(tables);
  for (; size >= 8; size -= 8, bytes += 8) {
    crc ^= bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    crc = tables[7][crc & 255] ^ tables[6][crc >> 8 & 255] ^ tables[5][crc >> 16 & 255] ^ tables[4][crc >> 24] ^
          tables[3][bytes[4]] ^ tables[2][bytes[5]] ^ tables[1][bytes[6]] ^ tables[0][bytes[7]];
  }
  for (; size; size--) {
    crc = crc >> 8 ^ tables[0][(crc ^ *bytes++) & 255];
  }
  return ~crc;
}
