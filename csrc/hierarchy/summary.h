/* The lower level of the reach index. A summary is what reachability needs of one tile: the region of each node, and
 * the cells that each region leads to. It holds the tile and reads those in place, until the tile is evicted and it
 * takes a copy. So it lasts until a change reaches the cells that the tile was made from, whatever is cached.
 *
 * A table has the summaries of one direction, and an empty one for each chunk that they lead into. */
#ifndef VP_HIERARCHY_SUMMARY_H
#define VP_HIERARCHY_SUMMARY_H

#include "hierarchy/component_graph.h"
#include "tile/regions.h"

typedef enum {
  VP_SUMMARY_MISSING, /* its tile has never been summarised */
  VP_SUMMARY_STALE,   /* a change has reached it, and only its labels are left */
  VP_SUMMARY_VALID
} vp_summary_state;

/* What leads to a cell that is in no region of a valid summary leads to this instead. */
enum { VP_GATE_REGION = UINT16_MAX };

typedef struct {
  /* These are the tile's and its regions', and NULL unless it is valid and has nodes. */
  const uint32_t *rows;
  const vp_membership *of_node; /* NULL also if there is one region */
  uint32_t first_label;         /* where its regions' components are in the index */
  uint16_t region_count;
  uint8_t state;
  uint8_t type;
  const uint8_t *types;
  const vp_region_record *records;
  vp_region_edges edges;
  const vp_off_grid_link *links;
  uint32_t link_count;

  vp_pos chunk;
  vp_tile_inputs inputs;
  bool shared;
  bool has_unknown; /* it might have more nodes or arcs if more were loaded */

  uint32_t gate;         /* its component of that kind, or none as yet */
  uint32_t first_source; /* a list that has every valid summary with an edge into this chunk */
  vp_tile *tile;         /* retained, or NULL */
  void *copy;            /* or NULL */
} vp_summary;

typedef struct {
  uint32_t summary, next;
} vp_summary_source;

/* An edge out of some summary. */
typedef struct {
  uint32_t to_summary;
  uint16_t from_region, to_region;
} vp_summary_edge;

typedef VP_ARRAY(vp_summary_edge) vp_summary_edges;

/* All zero at first, and then renumbered before it is used. Item 0 stands for every chunk that is not there. */
typedef struct {
  vp_map numbers; /* by chunk */
  VP_ARRAY(vp_summary) list;
  VP_ARRAY(vp_summary_source) sources;
  size_t copied_bytes;
} vp_summary_table;

/* ---- One summary ---- */

static inline uint32_t vp_summary_region_of(const vp_summary *summary, uint32_t node) {
  return summary->of_node ? summary->of_node[node].region : 0;
}

/* The cell's region, or VP_GATE_REGION. */
static inline uint32_t vp_summary_region_at(const vp_summary *summary, uint32_t cell) {
  uint32_t node = summary->rows ? vp_node_in_rows(summary->rows, cell) : VP_NO_NODE;
  return node == VP_NO_NODE ? VP_GATE_REGION : vp_summary_region_of(summary, node);
}

/* Makes a summary valid, and retains the tile, whose regions must be built if it has nodes. */
void vp_summary_fill(vp_profile *profile, bool backward, vp_summary *summary, vp_tile *tile);
/* Whether a change to these cells may alter a valid summary. A chunk that its tile was made from, and that is loaded
 * again after an eviction, does not. */
bool vp_summary_depends_on(const vp_profile *profile, const vp_summary *summary, vp_box cells, vp_change_kind kind);
/* Makes a valid summary stale. */
void vp_summary_clear(vp_memory *memory, vp_summary_table *table, vp_summary *summary);
/* Lets go of the summary's tile, and keeps a copy of what it needs. False without memory. */
bool vp_summary_detach(vp_memory *memory, vp_summary_table *table, vp_summary *summary);

/* ---- The table ---- */

static inline vp_summary *vp_summary_at(const vp_summary_table *table, vp_pos chunk) {
  return &table->list.items[vp_map_value(&table->numbers, chunk)];
}

/* The number of the chunk's summary, which is added if need be; that moves the others. None without memory. */
uint32_t vp_summary_find_or_add(vp_memory *memory, vp_summary_table *table, vp_pos chunk);

/* Drops the summaries that are of no more use, sorts the rest by chunk, and forgets their gates and sources. False
 * without memory. */
bool vp_summary_table_renumber(vp_memory *memory, vp_summary_table *table);

/* Appends the edges of a valid summary, in the order of the regions that they leave. A region that might have more
 * leads to its own summary's gate. It adds the chunks that they lead into, and notes it as their source. False without
 * memory. */
bool vp_summary_list_edges(const vp_profile *profile, vp_summary_table *table, uint32_t number,
                           vp_summary_edges *edges);
/* Appends those of its edges that lead into one other summary. */
bool vp_summary_list_edges_into(const vp_profile *profile, const vp_summary_table *table, uint32_t number,
                                uint32_t target, vp_summary_edges *edges);

void vp_summary_table_free(vp_memory *memory, vp_summary_table *table);
/* In bytes, without the tiles. */
size_t vp_summary_table_size(const vp_summary_table *table);

#endif
