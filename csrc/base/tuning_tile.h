/* ---- tile ---- */

enum {
  /* Profiles that no agent uses, kept with their tiles. A script may make the same agent anew for each query, and
   * should find its tiles still there. */
  VP_IDLE_PROFILES_KEPT = 8,

  /* Distinct tiles that are one uniform box, such as open air or solid rock, that a profile shares among chunks. They
   * are searched one by one, and further ones are stored for each chunk. */
  VP_SHARED_TILES = 16,

  /* Log2 of the width, in cells, of the column that one change stamp covers. It is the width of a sector, so that
   * checking a supercluster reads few stamps. */
  VP_COLUMN_BITS = 5,

  /* Column stamps along each axis, a power of two. They repeat across the world, so with fewer a distant edit more
   * often makes a search check a supercluster's tiles. */
  VP_COLUMN_STAMPS = 16,

  /* Nodes above which a tile is a volume, searched by boxes: portals do not suit borders that are whole faces. With no
   * more than this, a tile is a volume only for an agent that digs or builds. (paths) */
  VP_VOLUME_NODES = 1280,

  /* The same limit, in nodes, for an expensive tile. A search goes nearly straight through a volume that costs what
   * the heuristic says, as air does for a bird. It floods one that costs more, as shallow water does for a walker that
   * also dives, so such a tile keeps its clusters for longer. (paths) */
  VP_EXPENSIVE_VOLUME_NODES = 2560,

  /* Percent of the heuristic's cost that every level move must reach for a tile to count as expensive. (paths) */
  VP_EXPENSIVE_VOLUME_PERCENT = 125,

  /* Cells along the longest edge of a box, a power of two, unless the box is the whole chunk. A search keeps one route
   * through a box, which near an obstacle may be far from the best. (paths) */
  VP_LONGEST_BOX_EDGE = 8,

  /* Cells around a chunk that a build unpacks into an array, for the rules and prices that read single cells. Farther
   * cells, which only long moves read, are looked up in their chunks. */
  VP_TILE_UNPACKED_MARGIN = 6,

  /* Log2 of the entries in which a build remembers one move's arcs by cost. A tile has few distinct costs. */
  VP_RECENT_ARC_BITS = 3,

  /* Log2 of the entries in each of the two memos, of arcs and of lists, that are keyed by dig classes. Both are cleared
   * for each of a digger's tiles, and a collision only repeats some pricing. */
  VP_ARC_MEMO_BITS = 10,

  /* Bits in a dig class. More would allow more distinct dig times around a chunk, but fewer dug cells in a 64-bit key.
   * Past either limit each cell is priced directly. */
  VP_DIG_CLASS_BITS = 3,

  /* Entries in the direct-mapped cache from a material to its dig class, which saves a search for each cell. */
  VP_DIG_CLASS_CACHE_SIZE = 256,

  /* Cells around a chunk within which a region's edges are listed without repeats. Most moves end this near, and the
   * table that finds the repeats is cleared for each tile. */
  VP_REGION_EDGE_MARGIN = 2,

  /* Nodes for which finding a tile's regions counts as one more build, since its time grows with the tile. */
  VP_REGION_NODES_PER_BUILD = 1024
};
