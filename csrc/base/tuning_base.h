/* ---- base ---- */

enum {
  /* Items that a full array gains, on top of half its capacity, so that a small array does not grow at every push. */
  VP_ARRAY_MIN_GROWTH = 16,
  /* Bytes. An arena's new page is as large as all its others together, within these limits: a small search takes
   * little memory, and a large one few allocations with little left unused. */
  VP_ARENA_MIN_PAGE = 16384,
  VP_ARENA_MAX_PAGE = 262144,

  /* Slots, a power of two and at least 8. Many maps hold only the few chunks around one query. */
  VP_MAP_FIRST_CAPACITY = 32,
  /* Eighths of a map's slots that may be in use; below 8. Linear probing slows down sharply in a fuller table. */
  VP_MAP_MAX_LOAD_EIGHTHS = 5,
  /* Slots for each entry, above which a map may shrink. It is then still far from having to grow again. */
  VP_MAP_SHRINK_RATIO = 8,
  /* Slots, and slots for each entry. Clearing frees a map that is above both, so that the small queries that follow a
   * large one do not each wipe a large table. */
  VP_MAP_CHEAP_TO_CLEAR = 512,
  VP_MAP_CLEAR_RATIO = 16,

  /* Slots, a power of two. A slot has only 8 bytes, so starting large is cheap and saves the first rehashes. */
  VP_INDEX_FIRST_CAPACITY = 256,
  /* Slots for each item, at least; 2 or more. Many look-ups miss, and a miss probes as far as a free slot. */
  VP_INDEX_SLOTS_PER_ITEM = 2,
  /* Slots. Clearing frees a larger index, so that the small uses that follow do not each wipe it. */
  VP_INDEX_CHEAP_TO_CLEAR = 2048,

  /* Buckets in the ring of a bucket queue, a power of two and at least 64. Items that do not fit its range go to the
   * slower heap, which breaks ties differently. (paths) */
  VP_QUEUE_BUCKETS = 4096,

  /* Tries at the lock before a thread sleeps. The lock is held for well under a microsecond, far less than it takes to
   * sleep and be woken. */
  VP_LOCK_SPINS = 200
};

/* ---- world ---- */

enum {
  /* Change stamps, which chunks share by hash. With fewer, more edits make unrelated chunks look changed. */
  VP_STAMPS = 2048,
  /* Entries in the cache from a material to its palette index, which saves a search of the palette for most cells. */
  VP_PALETTE_CACHE_SIZE = 256,
  /* Bytes of a bulk edit that are checked together by their range of values. A longer run needs fewer calls, but is
   * more likely to span a bad value and be read byte by byte. */
  VP_BYTES_CHECKED_AT_ONCE = 4096,
  /* Chunks that one read or edit asks for at a time, so that the list stays short however large the box is. */
  VP_MAX_WANTED_BY_BOX = 256,
  /* Declined loads that are remembered across rounds for running searches. It bounds their memory in a world that is
   * never idle. */
  VP_MAX_DECLINED_CHUNKS = 1 << 16,
  /* The most recently used chunks, which are not evicted while a search runs: it must find the chunks that it has just
   * asked for still there, however small the budget. */
  VP_CHUNKS_SPARED_FOR_SEARCHES = 256,
  /* Chunks that are read from a save before the host may be asked to trim, so that every call makes headway. */
  VP_SAVE_CHUNKS_BETWEEN_TRIMS = 128,

  /* Sixteenths from a side of the cell. An upright box that starts within the first and ends within the second is a
   * panel, such as a door's leaf, and leaves the cell free to stand in. (paths) */
  VP_PANEL_MAX_GAP = 1,
  VP_PANEL_MAX_DEPTH = VP_SIXTEENTHS / 4,
  /* Sixteenths from a side, within which a box counts for the height of that edge even if it is slightly inset.
   * (paths) */
  VP_SHAPE_EDGE_DEPTH = 2,
  /* Sixteenths of height from which a shut door fills its cell. A lower one, such as a trapdoor, keeps its shape.
   * (paths) */
  VP_FULL_DOOR_HEIGHT = VP_SIXTEENTHS - VP_SIXTEENTHS / 4
};
