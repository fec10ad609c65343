/* ---- search ---- */

enum {
  /* The width of a bucket of the A* queue, as a power of two of the cost unit: about a twentieth of a cell in an exact
   * attempt and a fifth in any other. A bucket gives its newest item first, so a wider one follows one way further
   * before it turns to its equals, and a narrower one expands fewer nodes out of turn. (paths) */
  VP_EXACT_BUCKET_BITS = 9,
  VP_WEIGHTED_BUCKET_BITS = 11,

  /* Cells that an exact attempt takes from the queue at a time, so that their cache misses overlap. (paths) */
  VP_WIDEST_BATCH = 16,

  /* Arcs of one cell or box that are filtered before any is relaxed. It sizes lists on the stack, and covers the 26
   * neighbours of a flier in one go. */
  VP_ARCS_PER_FILTER = 32,

  /* Steps that a query may ban, one for each replay that its own edits have broken, before it gives up with the limit
   * "own_edits". Every arc is compared with every ban, and every ban costs a whole attempt. (paths) */
  VP_MOST_BANS = 24,

  /* Coarse units. The portals whose f is this near the best of their cluster are expanded with it, which saves trips
   * through the queue. (paths) */
  VP_PORTAL_WINDOW = 6 * VP_ONE / VP_COARSE_COST,

  /* Coarse units, doubled for each `shift` of the cluster. An entry that costs this much more than the cluster's
   * cheapest is ignored, as it seldom improves a portal. Every portal has a cost from the cheapest already, so nothing
   * becomes unreachable. (paths) */
  VP_ENTRY_CUTOFF = 16 * VP_ONE / VP_COARSE_COST,

  /* Steps for which the search remembers that a path has dug or built. Older edits are seldom near enough to hinder
   * it, and the replay catches those that do. (paths) */
  VP_RECENT_EDIT_STEPS = 12,

  /* Cells added to the estimate, in a search for a short cut, for each edit in a row that leads no nearer the goal. One
   * that does lead nearer adds 1. It keeps the search from tunnelling in every direction. (paths) */
  VP_DETOUR_EDIT_DEPTH = 10,

  /* Cost units. An edit whose f is this near that of the label being expanded is not worth deferring. (paths) */
  VP_EDIT_DEFERRAL_MARGIN = VP_ONE,

  /* The memory that a search holds through a surface tile, as a multiple of the tile's own size: its regions and
   * clusters come to about three times the tile. */
  VP_HELD_TILE_FACTOR = 4,

  /* Before a path is extracted, up to this many bytes of each first-move table are prefetched, at the ends of so many
   * equal parts. That is one prefetch for each cache line of a region that covers a chunk's floor. */
  VP_FIRST_MOVE_PREFETCH_BYTES = 256,
  VP_FIRST_MOVE_PREFETCH_PARTS = 4,

  /* First moves that go by rank also read the tile's rows and its nodes' ranks. Those are prefetched for a region of at
   * least this many cells, as a smaller one reads little of them, and for at most this many nodes. */
  VP_RANK_PREFETCH_MIN_CELLS = 64,
  VP_RANK_PREFETCH_MAX_NODES = 512
};
