/* A source of choices: a fuzzer's bytes, or else a seeded generator. A copy repeats the same choices. */
#ifndef RIG_DICE_H
#define RIG_DICE_H

#include "voxelpath.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

typedef struct {
  const uint8_t *bytes;
  size_t left;
  uint64_t state;
} random_source;

/* The finalizer of SplitMix64. */
static inline uint64_t scrambled(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9u;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBu;
  return value ^ (value >> 31);
}

/* From 0 to `sides` - 1, for up to 256 sides. */
static inline uint32_t roll(random_source *dice, uint32_t sides) {
  if (dice->left > 0) {
    uint8_t byte = *dice->bytes;
    dice->bytes++;
    dice->left--;
    return byte % sides;
  }
  dice->state += 0x9E3779B97F4A7C15u;
  return (uint32_t)(scrambled(dice->state) % sides);
}

static inline int32_t roll_between(random_source *dice, int32_t low, int32_t high) {
  return low + (int32_t)roll(dice, (uint32_t)(high - low + 1));
}

/* False for a zero byte, so that the shortest inputs are the plainest. */
static inline bool one_in(random_source *dice, uint32_t sides) {
  return roll(dice, sides) == sides - 1;
}

#define PICK(dice, array) ((array)[roll(dice, COUNT(array))])

/* Mostly the middle of the cell. */
static inline vp_point roll_body_offset(random_source *dice) {
  vp_point offset = {0, 0, 0};
  if (one_in(dice, 3)) {
    offset.x = roll_between(dice, -5, 5) / 10.0;
    offset.y = roll_between(dice, -5, 5) / 10.0;
    offset.z = roll_between(dice, -5, 5) / 10.0;
  }
  return offset;
}

#endif
