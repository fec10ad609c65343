/* ---- hierarchy ---- */

/* Portals */
enum {
  /* Cells between the portals of an opening. Closer portals give straighter paths, for more memory and a slower
   * search. (paths) */
  VP_PORTAL_SPACING = 4,
  /* Exits. An opening with more than a chunk's edge can have is an area, such as the surface of a pond. (paths) */
  VP_LONGEST_EDGE_OPENING = 28,
  /* Cells between the portals of such an area, which would otherwise need very many. (paths) */
  VP_AREA_PORTAL_SPACING = 8,
  /* Cells of height between the portals of an opening, so that a tall one has several. (paths) */
  VP_VERTICAL_PORTAL_SPACING = 8,
  /* Level moves that end in an exit. With this many it lies on open ground, where paths go, and more do not make it a
   * better portal. (paths) */
  VP_PORTAL_LEVEL_MOVES = 3
};

/* Clusters */
enum {
  /* Exits. A region with more gets no cluster, which bounds the builder's size and the quadratic work of choosing
   * portals. (paths) */
  VP_MOST_CLUSTER_EXITS = 1024,
  /* Arcs. A region with fewer may have only half as many exits. (paths) */
  VP_ARCS_FOR_MOST_EXITS = 4096,
  /* Bits. Distances that do not fit a vector lane are measured again in a unit that is coarser by so many, and a
   * region whose distances still do not fit gets no cluster. (paths) */
  VP_CLUSTER_FALLBACK_SHIFT = 2,
  /* Columns for each member. First moves are faster to follow by column than by rank, but every empty column of the
   * region's bounding rectangle wastes a byte for each portal. */
  VP_FIRST_MOVE_COLUMNS_PER_MEMBER = 3,
  /* Cells. Only a region up to this size is tested for being a dead end, since the test reads all its arcs. (paths) */
  VP_LARGEST_DEAD_END = 64
};

/* Superclusters */
enum {
  /* Cells. A smaller region is mostly a fragment that a chunk's border cuts off, and is absorbed by the superclusters
   * around it instead of having one of its own. (paths) */
  VP_LARGE_REGION = 32,
  /* Cells, each a power of two. A larger sector is crossed in fewer expansions, but takes longer to build and is
   * invalidated by more edits. (paths) */
  VP_SECTOR_WIDTH = 2 * VP_CHUNK,
  VP_SECTOR_HEIGHT = 4 * VP_CHUNK,
  /* Children, edges between them, and tiles. These bound the memory and the work of one build; where one is exceeded,
   * the clusters are crossed one by one. (paths) */
  VP_MOST_CHILDREN = 256,
  VP_MOST_CHILD_EDGES = 1024,
  VP_MOST_TILE_REFS = 96,
  /* Cells. A way out through a small region or to a side exit gets no portal if one into the same region is this near,
   * which keeps portals few. (paths) */
  VP_SUPER_PORTAL_MERGE_RADIUS = 3,
  /* Bits. The unit of a table is doubled up to this many times to make its distances fit a vector lane. (paths) */
  VP_SUPERCLUSTER_MOST_SHIFT = 2,
  /* Rows of distances that a supercluster can keep: one for each portal, since it has about as many entries as
   * portals, and besides one for every so many portals and a fixed number. Further rows are computed by each search. */
  VP_PORTALS_PER_SPARE_ROW = 4,
  VP_SUPERCLUSTER_SPARE_ROWS = 8
};

/* The reach index */
enum {
  /* Regions searched. The index is built once proofs have searched so many for each cached tile, and a fixed number
   * more, which stands for the cost of building it. */
  VP_REACH_CREDIT_PER_TILE = 16,
  VP_REACH_BASE_CREDIT = 1024,
  /* Bytes of the next tile's regions, and of its edges, that a build prefetches while it works on one tile. */
  VP_REACH_PREFETCH_BYTES = 256
};

/* The memory budget */
enum {
  /* A divisor of the budget. Trimming goes that far below it, so that it is not needed again at once. */
  VP_BUDGET_SLACK_DIVISOR = 8,
  /* A divisor of the budget. That much of the derived data used last outlasts cells that a load can give again, since
   * searches run on it without any cells. */
  VP_BUDGET_WORKING_SET_DIVISOR = 4
};
