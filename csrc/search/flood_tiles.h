/* The tiles of a flood: adding, replacing, counting and dropping them, and the list of moves that they share.
 *
 * While a flood is mended, a tile is touched before anything of it changes. That copies its field cells if readers are
 * to get the old answers meanwhile, so the cost of doing so grows with the change and not with the flood. */
#ifndef VP_SEARCH_FLOOD_TILES_H
#define VP_SEARCH_FLOOD_TILES_H

#include "search/flood.h"

enum { VP_MOST_FLOOD_TILES = 1 << 20 };

/* None of its cells is reached. NULL without memory. */
vp_flood_tile *vp_flood_add_tile(vp_flood *flood, vp_search_tile *search_tile);

/* Gives it a `mend`, unless it has one. False without memory. */
bool vp_flood_touch(vp_flood *flood, vp_flood_tile *tile);
/* Frees the `mend` of the last tile that was touched. */
void vp_flood_untouch_last(vp_memory *memory, vp_flood *flood);

/* What a flood tile was before it was replaced. */
typedef struct {
  vp_tile *tile;
  const vp_field_cell *field_cells;
  const uint32_t *moves;
  void *own_arrays;
} vp_replaced_tile;

/* Makes a touched flood tile that of `tile`, which it retains, with none of its cells reached. The caller must release
 * `*replaced`. False without memory, and then the flood tile is as it was. */
bool vp_flood_replace_tile(vp_flood *flood, vp_flood_tile *flood_tile, vp_tile *tile, vp_replaced_tile *replaced);
void vp_replaced_tile_release(vp_memory *memory, vp_replaced_tile *replaced);

/* Brings its tally up to date, and the flood's with it. */
void vp_flood_count_tile(vp_flood *flood, vp_flood_tile *flood_tile);

/* Frees what up to `count` tiles own, which must be done for all before the tile set is cleared. The flood cannot be
 * read afterwards. */
void vp_flood_drop_tiles(vp_memory *memory, vp_flood *flood, uint32_t count);

static inline uint32_t vp_move_of_link(const vp_dense_tile *dense_tile, uint32_t link) {
  return dense_tile->moves[dense_tile->search_tile->tile->arc_count + link];
}

#endif
