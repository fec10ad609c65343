/* A district is to patches what a patch is to cells: it lets a search cross a block of chunks in one step.
 *
 * Its members are the broad regions of one block that can all reach each other. Its pieces are those, and all else
 * that they lead to in the block, or among the scraps that chunk borders cut off just outside it. A lead is a way out
 * of a piece, and a portal is where one ends beyond the district. So a search among districts meets no scraps at all.
 *
 * Unlike a patch, it is made from many charts. It holds none of them: it lists them as its sources, and none of its
 * pointers may be followed unless those are still the kind's own. */
#ifndef VP_GRAPH_DISTRICT_H
#define VP_GRAPH_DISTRICT_H

#include "graph/patch.h"

enum {
  VP_BROAD_REGION = 32, /* cells; a smaller one is a scrap */
  VP_BLOCK_WIDTH = 2 * VP_CHUNK,
  VP_BLOCK_HEIGHT = 4 * VP_CHUNK,
  VP_MOST_PIECES = 256,
  VP_MOST_LEADS = 1024,
  VP_MOST_SOURCES = 96,
  VP_TO_PORTAL = 0x8000
};

/* Blocks start a chunk below y = 0, where many worlds have their ground. */
static inline vp_box vp_block_round(vp_pos pos) {
  vp_pos min = {pos.x & -VP_BLOCK_WIDTH, ((pos.y + VP_CHUNK) & -VP_BLOCK_HEIGHT) - VP_CHUNK, pos.z & -VP_BLOCK_WIDTH};
  return (vp_box){min, vp_add(min, vp_at(VP_BLOCK_WIDTH - 1, VP_BLOCK_HEIGHT - 1, VP_BLOCK_WIDTH - 1))};
}

/* Where the scraps of a block's districts may lie. */
static inline vp_box vp_block_outskirts(vp_box block) {
  return vp_box_grow(block, vp_box_around(vp_at(0, 0, 0), VP_CHUNK));
}

/* Positions in these are about the block's corner. */
typedef struct {
  const vp_chart *chart;
  vp_patch *patch;
  uint16_t region, first_lead, lead_count;
} vp_piece;

typedef struct {
  vp_target end;
  uint16_t to, rank; /* a piece and its member; or VP_TO_PORTAL and a portal's number */
  uint8_t gate;      /* of its own piece */
  uint8_t detour;    /* in cells, if it ends at a stray neighbour of that gate */
} vp_lead;

typedef struct {
  const vp_chart *chart;
  _Atomic(vp_patch *) *patch; /* in the record of its region; NULL in a volume */
  vp_target end;
  vp_membership member;
  bool is_broad;
} vp_portal;

typedef struct {
  vp_target corner;
  uint32_t serial;
} vp_source;

typedef struct {
  vp_piece *pieces; /* the members first */
  vp_lead *leads;
  vp_portal *portals;
  vp_source *sources;
  uint16_t member_count, piece_count, lead_count, portal_count, source_count;
} vp_district_plan;

typedef struct vp_district {
  vp_refs refs;        /* its members' patches, and visits */
  uint32_t serial;     /* from the same series as the charts' */
  uint64_t checked_at; /* its sources were sound when `invalidations` were one less; the host's thread alone uses it */
  vp_district_plan plan;
  /* Its portals as the gates of a patch, whose rows are those of the ways in that have been used; or NULL if it has
   * too much in it, and its members are crossed one by one. */
  vp_patch *gates;
  uint16_t *table;     /* for each portal, the distance from the end of every lead, */
  uint8_t table_shift; /* which counts 2^table_shift steps */
  uint32_t *row_keys;  /* these two under the world's lock */
  uint16_t row_count, row_capacity;
} vp_district;

static inline void vp_district_release(vp_memory *memory, vp_district *district) {
  if (district && vp_release(&district->refs)) vp_free(memory, district);
}

/* Rows are as wide as a visit's lanes, so that reading one never touches the next while it is written. */
static inline uint32_t vp_district_stride(const vp_district *district) {
  return district->plan.portal_count > VP_TOLL_LANES ? 2 * VP_TOLL_LANES : VP_TOLL_LANES;
}

/* NULL without memory. A plan with no pieces gives a district that only says so. */
vp_district *vp_district_build(vp_asker *asker, const vp_district_plan *plan);

/* The piece of a member. */
const vp_piece *vp_district_piece(const vp_district *district, const vp_chart *chart, uint32_t region);
/* The lead that is best from a cell of a piece to a portal, and in `steps` how far its end is. */
const vp_lead *vp_district_best_lead(const vp_district *district, const vp_piece *piece, uint32_t rank, uint32_t portal,
                                     uint32_t *steps);
/* Writes the distances from a cell of a member to every portal. */
void vp_district_write_row(const vp_district *district, const vp_piece *piece, uint32_t rank, uint8_t *row);
/* The number of that row among the district's own, where it is kept if there is room; or VP_NO_NODE. */
uint32_t vp_district_keep_row(vp_world *world, vp_district *district, const vp_piece *piece, uint32_t rank);

#endif
