/* Every number that was chosen by measurement or by judgement, with its unit and its reason. Any other value within
 * reason gives right answers, but those marked "paths" change which path is found, and with it the golden hash.
 * Sizes that a data layout or a format fixes stay beside it, and the public limits are in voxelpath.h. */
#ifndef VP_BASE_TUNING_H
#define VP_BASE_TUNING_H

#include "base/units.h"

/* ---- Containers and memory ---- */

enum {
  /* Items that a full array gains, on top of half its capacity, so that a small array does not grow at every push. */
  VP_ARRAY_MIN_GROWTH = 16,
  /* In time slices, an array of so many items is grown in steps of so many bytes, once it has no more room than this.
   * The room must outlast the expansions between two looks at the clock. */
  VP_ITEMS_GROWN_IN_STEPS = 16384,
  VP_BYTES_MOVED_AT_ONCE = 1 << 16,
  VP_ROOM_BEFORE_GROWING = 2048,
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

/* ---- The world ---- */

enum {
  /* Change stamps, which chunks share by hash. With fewer, more edits make unrelated chunks look changed. */
  VP_CHANGE_STAMPS = 2048,
  /* Entries in the cache from a material to its palette index, which saves a search of the palette for most cells. */
  VP_PALETTE_CACHE_SIZE = 256,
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

enum {
  /* Cells. Where an obstacle comes to or leaves more than this, they are announced without a look at which of them
   * change, so that the call stays within some tens of microseconds. */
  VP_MOST_OBSTACLE_CELLS_COMPARED = 16384,

  /* Materials under an obstacle, in one chunk, whose cells are announced apart. Any more are announced together. */
  VP_OBSTACLE_MATERIALS_APART = 8
};

/* ---- Compiling rules ---- */

enum {
  /* Terms, operands and units of effort (about one operand handled). Rules past any of these are refused, which bounds
   * the time to compile, and the scratch memory to run, whatever a script defines. */
  VP_COMPILE_MAX_TERMS = 1 << 20,
  VP_COMPILE_MAX_OPERANDS = 8 * VP_COMPILE_MAX_TERMS,
  VP_COMPILE_MAX_EFFORT = 1 << 26,
  /* Units of effort for a box test that is not in the memo, which takes a hash and an insertion. */
  VP_COMPILE_BOX_TEST_EFFORT = 16,
  /* Operands at the front of a group that a new one is compared with. The limit keeps a long group linear. */
  VP_COMPILE_DUPLICATE_SCAN = 64,
  /* Operands. A group up to this size is flattened into a parent of its own kind, since the plane evaluator's cost is
   * in the number of terms. A larger one stays whole, and so can be shared. */
  VP_COMPILE_MAX_FLATTENED = 12,
  /* Entries of the computed table, and the most operands of a group that it remembers. An entry is then 32 bytes, and
   * the table stays in the cache. The groups that come up again are short, and do so soon. */
  VP_COMPILE_COMPUTED_GROUPS = 1024,
  VP_COMPILE_COMPUTED_OPERANDS = 6,
  /* Rows of a table of predicates that are remembered while it is filled, so that a material which the rules see as
   * they see another copies its row. Thousands of materials come to a few dozen different rows. */
  VP_COMPILE_REMEMBERED_ROWS = 256,
  /* Predicates made by joining literals of one cell. Each saves a term, and takes a bit for every material. */
  VP_COMPILE_MAX_JOINED_PREDICATES = 256,
  /* Terms plus operands, and units of effort. From either on, flattening and joining stop, so that they bring no
   * program to the limits. The limits on terms and operands are raised by the first, for what they added till then. */
  VP_COMPILE_LARGE_PROGRAM = 1 << 16,
  VP_COMPILE_LARGE_EFFORT = 16 * VP_COMPILE_LARGE_PROGRAM
};

enum {
  /* Cells. A long drop is tested for whether any way down is left only this often. Fewer tests save passes over the
   * planes, and more make a tile depend on fewer cells below the deepest floor. */
  VP_COMPILE_GUARD_INTERVAL = 4,
  /* Groups that a program's terms are sorted into by their contexts. It is an odd prime, so
   * contexts that differ by one ingredient never share one. Those that do share one only cost cache misses. */
  VP_COMPILE_CONTEXT_BUCKETS = 61
};

/* ---- Evaluating rules ---- */

enum {
  /* Operands of a group that go through a kernel together. More save passes over the result, and fewer notice sooner
   * that it is decided. */
  VP_PLANE_EVAL_BATCH = 16,
  /* Planes kept for each chunk that is read. Predicates that differ elsewhere often select the same entries of one
   * palette, or the opposite ones. */
  VP_PLANE_EVAL_CACHED_SELECTIONS = 4,
  /* Cells. A move that can drop this far has its `when` tested once at the start, which may spare a test at every
   * height. */
  VP_LONG_DROP = 8
};

/* ---- The lower bound on costs ---- */

enum {
  /* Cost for each cell in a direction in which no move goes. Any value is admissible there, and this one leaves room
   * for the heuristic's sums. (paths) */
  VP_BOUND_STEEPEST = 1000 * VP_ONE,
  /* Cost for each cell. A horizontal coefficient below this is only the remainder of the division that gave the
   * vertical one, and is dropped so that a walker's bound keeps its fast form. (paths) */
  VP_BOUND_NEGLIGIBLE_SLOPE = VP_ONE / 1000
};

/* ---- Smoothing. These change which steps a smoothed path keeps, and not the path itself. ---- */

/* The factor by which a line may cost more than the steps that it replaces. Costs are rounded, and the square root of
 * two with them. */
#define VP_SMOOTH_COST_TOLERANCE 1.001

enum {
  /* Steps that one line may replace. It bounds the work on a line, and keeps its count of ticks small. */
  VP_SMOOTH_MAX_LINE_STEPS = 4096,
  /* Blocked lines in a row that end the search for a farther step. A hidden step may have visible ones behind it. */
  VP_SMOOTH_MAX_MISSES = 2
};

/* ---- Rays, spots and explanations ---- */

/* Cells by which a swept box is shrunk. A box that only touches, as feet do a floor, must not hit, and a game's units
 * round. */
#define VP_CAST_SKIN 1e-6
/* Cells along a cast within which two contacts count as simultaneous, so that rounding opens no seam between blocks. */
#define VP_CAST_SEAM 1e-9
/* Cells by which the corners of a hiding body are drawn in, so that they do not lie in the faces of its neighbours. */
#define VP_SPOTS_CORNER_INSET (0.25 / VP_SIXTEENTHS)

enum {
  /* Cells of a cast for which chunks are listed at a time. Half a chunk keeps the list near to the line. */
  VP_CAST_SEGMENT = 8,
  /* Cells of radius that a search for spots adds at a time. A thin shell wastes little when a spot is near, and a thick
   * one lists each chunk's places less often. */
  VP_SPOTS_SHELL = 4,
  /* Cells past the radius that the way to a reachable spot may stray. In an endless world nothing else could rule a
   * place out. voxelpath.h states this number. */
  VP_SPOTS_DETOUR = 32,
  /* Bits of a digit in the radix sort of a shell. Five passes cover a key, and the counts fit on the stack. */
  VP_SPOTS_RADIX_BITS = 9,
  /* Operands of one condition that an explanation names, so that it stays readable. */
  VP_EXPLAIN_MAX_REASONS = 3
};

/* ---- Tiles ---- */

enum {
  /* Profiles that no agent uses, kept with their tiles. A script may make the same agent anew for each query, and
   * should find its tiles still there. */
  VP_IDLE_PROFILES_KEPT = 8,

  /* Distinct tiles that are one uniform box, such as open air or solid rock, that a profile shares among chunks. They
   * are searched one by one, and further ones are stored for each chunk. */
  VP_SHARED_TILES = 16,

  /* Log2 of the width, in cells, of the column that one change stamp covers. With a wider one, checking a supercluster
   * reads fewer stamps, and after an edit more tiles. */
  VP_COLUMN_BITS = 4,

  /* Column stamps along each axis, a power of two. They repeat across the world, so with fewer a distant edit more
   * often makes a search check a supercluster's tiles. */
  VP_COLUMN_STAMPS = 32,

  /* Nodes above which a tile is a volume, searched by boxes: portals do not suit borders that are whole faces. With no
   * more than this, a tile is a volume only if it has an open face, or for an agent that digs or builds. (paths) */
  VP_VOLUME_NODES = 1280,

  /* Nodes with an arc straight through one face of the chunk, of 256, that make the face open. The air just over a
   * hilltop has few nodes, but would need portals all over its top. It is high enough to leave out most tiles of
   * caves, which a flyer crosses sooner by their clusters. (paths) */
  VP_OPEN_FACE_NODES = 192,

  /* Nodes above which even an expensive tile is a volume. A search goes nearly straight through a volume that costs
   * what the heuristic says, as air does for a bird. It floods one that costs more, as shallow water does for a walker
   * that also dives, so such a tile keeps its clusters for longer. (paths) */
  VP_EXPENSIVE_VOLUME_NODES = 2560,

  /* Percent of the heuristic's cost that every level move must reach for a tile to count as expensive. (paths) */
  VP_EXPENSIVE_VOLUME_PERCENT = 125,

  /* Cells along the longest edge of a box, a power of two, unless the box is the whole chunk. A search keeps one route
   * through a box, which near an obstacle may be far from the best. (paths) */
  VP_LONGEST_BOX_EDGE = 8,

  /* Cells around a chunk that a build unpacks into an array, for the rules and prices that read single cells. Farther
   * cells, which only long moves read, are looked up in their chunks. */
  VP_TILE_UNPACKED_MARGIN = 6,

  /* Nodes. Fewer than this, as a patch has, are priced one by one, since unpacking the chunk would take longer. */
  VP_NODES_WORTH_UNPACKING = 96,

  /* Cells above and below a node within which chunks are asked for before its moves are evaluated. With 2, a walker on
   * real terrain loads 6% more chunks than it needs, and evaluates a tenth as many tiles in vain as with 0. */
  VP_LAYERS_ASKED_AHEAD = 2,

  /* The last chunks of a list that a newly wanted one is compared with. A supercluster wants fewer. */
  VP_DEFERRED_WANTS_COMPARED = 128,

  /* Dirty cells. A tile with more is built whole, since merging the rest would cost more than evaluating it. */
  VP_MOST_PATCHED_CELLS = 2048,

  /* Entries that patches may add to a tile's pool, beyond doubling it. Plain ground has very few to begin with. */
  VP_PATCHED_POOL_SLACK = 512,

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

/* ---- The memo of the cell evaluator. None of these changes an answer. ---- */

enum {
  /* Cells beside a chunk that are unpacked as classes, if the agent's rules read that far. A leap reads 3. */
  VP_CLASS_GRID_MARGIN = 4,
  /* Runs of cells, and tests for hazards, that one evaluation may read and still be memoized. A walker's reads 2 to 4,
   * and that of a digger three cells wide about 40. */
  VP_READ_LOG_RUNS = 128,
  VP_READ_LOG_PROBES = 32,

  /* Log2 of the entries in which a build remembers the lists of nodes near shapes. A tile has about a hundred. */
  VP_SHAPE_LIST_MEMO_BITS = 8,

  /* Conditions of an agent. With more, they are not tested for symmetry, which may compare every pair. */
  VP_MOST_RULES_FOR_SYMMETRY = 8192,

  /* Slots for each node of a trie, at least. Every collision is a mispredicted branch. */
  VP_TRIE_SLOTS_PER_NODE = 3,
  /* Slots of 32 bytes in one trie, both powers of two. A memo has one or two for each heading, since a table cannot
   * grow in time slices. A walker's on real terrain have a few thousand nodes together. */
  VP_TRIE_FIRST_SLOTS = 512,
  VP_TRIE_MAX_SLOTS = 16384,
  /* Bytes that one thread's memos may keep from one build to the next, and the part of a world's budget that they may
   * take. The least recently used go first. */
  VP_CELL_MEMO_BYTES = 24 << 20,
  VP_CELL_MEMO_BUDGET_DIVISOR = 6,
  /* Memos that one thread keeps, each for one profile in one direction. A game has a few dozen kinds of mob. */
  VP_CELL_MEMOS_KEPT = 64
};

/* ---- The hierarchy ---- */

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
  /* Members. A region with fewer is swept in the order of its ranks, since sorting would cost more than it saves. */
  VP_MEMBERS_WORTH_ORDERING = 12,
  /* Beyond one for each member, a region may have a stencil for every so many arcs, and so many more. One whose arcs
   * crowd into fewer directions than that gets no cluster, which bounds the builder's size. (paths) */
  VP_LEAST_ARCS_A_STENCIL = 4,
  VP_SPARE_STENCILS = 64,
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
  VP_SUPERCLUSTER_SPARE_ROWS = 8,
  /* Siblings' superclusters that are checked before one is built. Each check reads some dozens of tiles. */
  VP_MOST_SIBLINGS_TRIED = 16
};

/* The memory budget */
enum {
  /* A divisor of the budget. Trimming goes that far below it, so that it is not needed again at once. */
  VP_BUDGET_SLACK_DIVISOR = 8,
  /* The same, for a trim that drops nothing in recent use. Such a trim is quick, so it may come often. */
  VP_BUDGET_LEAST_SLACK_DIVISOR = 256,
  /* A divisor of the budget. Spare workspaces that take less than that outlast what has not been used of late. */
  VP_BUDGET_WORKSPACE_DIVISOR = 32,
  /* A divisor of the budget. After a trim in vain, an update tries again once memory has grown by that much. */
  VP_BUDGET_RETRY_DIVISOR = 32,
  /* Uses of tiles and chunks since the last of its own, after which one counts as unused. A few queries make so many.
   */
  VP_AGE_OF_UNUSED = 4096,
  /* Slots of each table in one sample, and the part of its entries that may be evicted. A smaller part comes nearer to
   * the true order of use, and takes more samples. */
  VP_EVICTION_SAMPLE_SLOTS = 256,
  VP_EVICTION_SAMPLE_SHARE = 8,
  /* Chunks that are dropped between two looks at the clock. Listing them takes about as long as so many. */
  VP_EVICTIONS_BETWEEN_CHECKS = 512,
  /* The most recently used chunks. The first number outlast the build scratch with its memo. The second outlast all
   * derived data: a host often reads the cells that it has just asked about, and one tile's build may read dozens. */
  VP_CHUNKS_BEFORE_SCRATCH = 256,
  VP_CHUNKS_DROPPED_LAST = 64
};

/* The reach index. None of these changes a path. */
enum {
  /* Bytes of the next tile's regions, and of its edges, that labelling prefetches while it works on one tile. */
  VP_REACH_PREFETCH_BYTES = 256,
  /* Regions searched. The index is labelled anew once proofs have searched so many for each of its tiles, and
   * VP_REACH_BASE_CREDIT more, which is about what labelling costs. */
  VP_REACH_CREDIT_PER_SUMMARY = 3,
  VP_REACH_BASE_CREDIT = 1024,
  /* Or after any proof, once the cache has grown to this share of what it was: building cost far more than labelling.
   */
  VP_REACH_OUTGROWN_PERCENT = 150,
  /* Tiles that the index may summarise before a search starts: those of a few edits. */
  VP_REACH_EARLY_TILES = 24,
  /* Work of a long search, or effort of a long proof, that allows it one tile more. */
  VP_REACH_WORK_FOR_A_TILE = 64,
  /* Effort of a proof after which the index is asked again. Most proofs that find a way have ended by then. */
  VP_REACH_EFFORT_BEFORE_ASKING = 2048,
  /* Tiles, neither cached nor ever summarised, that the index builds at once, as where an edit has opened a cave. More
   * than that are the edge of what has been explored, which may have no end. */
  VP_REACH_MOST_NEW_TILES = 6,
  /* The index is labelled anew once patches have made it so many times as large, and so many items more. */
  VP_REACH_GROWTH_FACTOR = 3,
  VP_REACH_GROWTH_SLACK = 16384,
  /* A divisor of the budget. Reach indexes outlast their tiles as long as together they take no more than that. */
  VP_BUDGET_REACH_DIVISOR = 3
};

/* ---- Search: A* ---- */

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
  VP_PORTAL_WINDOW = 11 * VP_ONE / VP_COARSE_COST,

  /* Clusters. Until an attempt has entered so many, an expansion takes only the side of its best portal. A direct trip
   * of 128 cells enters about 30. (paths) */
  VP_CLUSTERS_CROSSED_BY_SIDES = 40,

  /* Coarse units, doubled for each `shift` of the cluster. An entry that costs this much more than the cluster's
   * cheapest is ignored, as it seldom improves a portal. Every portal has a cost from the cheapest already, so nothing
   * becomes unreachable. (paths) */
  VP_ENTRY_CUTOFF = 16 * VP_ONE / VP_COARSE_COST,

  /* Steps for which the search remembers that a path has dug or built. Older edits are seldom near enough to hinder
   * it, and the replay catches those that do. (paths) */
  VP_RECENT_EDIT_STEPS = 12,

  /* The same for a search that goes backward: the steps after an edit that are checked against it. (paths) */
  VP_LATER_STEPS_CHECKED = 3,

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
  VP_RANK_PREFETCH_MAX_NODES = 512,
  /* So are this many of the tile's arcs, which is all that a walker's tile has among cubes. */
  VP_PREFETCHED_ARCS = 48
};

/* ---- Search: batched expansion ---- */

enum {
  /* Candidates that a batch lists before it accepts them. They are kept on the stack. */
  VP_BATCH_CANDIDATES = 64,
  /* Cost. Cells whose estimates are this close together form one level, and may be expanded in one batch. (paths) */
  VP_BATCH_LEVEL_DEPTH = VP_ONE / 2,
  /* A level goes on cell by cell once it has taken one expansion for every so many before it. It may be the last
   * level, most of whose cells need not be expanded at all. (paths) */
  VP_BATCH_LEVEL_SHARE = 4
};

/* ---- Search: flow fields ---- */

enum {
  /* Cells that a flood expands together, so that their waits for memory overlap. (paths) */
  VP_FLOOD_BATCH = 64,
  /* Cost. The narrowest round: one as narrow as a nearly free move would be nearly empty. (paths) */
  VP_FLOOD_MIN_ROUND_WIDTH = VP_ONE / 2,
  /* Rounds. A cell that is due later than this waits in a heap, instead of being passed over in each round. (paths) */
  VP_FLOOD_ROUNDS_AHEAD = 8,
  /* Tiles that mending looks up, and cells whose arcs it follows, between two looks at the clock: some tens of
   * microseconds of each. */
  VP_MEND_TILES_A_STEP = 128,
  VP_MEND_CELLS_A_STEP = 256,
  /* Tiles that a replaced flood lets go of between two looks at the clock. Each may have to be freed. */
  VP_FLOOD_TILES_SHED = 32,
  /* Bytes of its arena that it keeps: few enough for its workspace to be kept as a spare, or freed in a moment. */
  VP_FLOOD_BYTES_KEPT = 1 << 22,
  /* Cache lines of field cells that a read prefetches, from where the cell's slice of its chunk begins. */
  VP_FLOOD_PREFETCH_LINES = 4
};

/* ---- Search: the heuristic ---- */

enum {
  /* Targets that are measured to separately from one chunk or cluster. The rest share a box. (paths) */
  VP_NEAR_TARGETS = 12,
  /* Goals that are targets of their own; 64 or more. Each is looked at for every chunk and cluster. Any more share
   * boxes, whose edges are at first about their distance from the start, shifted down by the second number. (paths) */
  VP_MOST_GOAL_TARGETS = 96,
  VP_GOAL_GROUP_SHIFT = 3,
  /* Links are ranked until no other can give a way that is cheaper than this percentage of the estimate at the start,
   * plus so many cells. Few searches get further than that. (paths) */
  VP_SHORT_CUT_HORIZON_PERCENT = 200,
  VP_SHORT_CUT_HORIZON_CELLS = 32,
  /* Bounds that may be worked out to rank the links, which is enough for 500 two-way links in full. (paths) */
  VP_SHORT_CUT_BOUNDS = 1 << 18
};

/* ---- Search: the processor's caches ---- */

enum {
  /* Cache lines that are asked for as soon as a search has the address. They hold the records of a tile's first
   * regions, and the places and targets of a usual cluster's portals. */
  VP_PREFETCHED_REGION_LINES = 3,
  VP_PREFETCHED_CLUSTER_LINES = 9,
  /* Slots for each item. Clearing halves an index that had more, so that one large use does not slow all later ones. */
  VP_INDEX_SHRINK_RATIO = 16
};

/* ---- Search: reachability proofs ---- */

/* Effort is counted in about the time of one expansion of A*. */
enum {
  /* Effort of expanding a region, without its edges. */
  VP_REACH_EFFORT_OF_REGION = 8,
  /* Edges of a region that add one unit of effort. */
  VP_REACH_EDGES_PER_EFFORT = 4,
  /* Effort of building a tile, or its regions. */
  VP_REACH_EFFORT_OF_BUILD = 512,
  /* Effort of scanning one chunk for the cells that meet a goal. */
  VP_PROOF_EFFORT_OF_SCAN = 64,
  /* Chunks that can be seen to hold no goal for one unit of effort, and the effort of loading one to see that. */
  VP_PROOF_CHUNKS_PASSED_PER_EFFORT = 8,
  VP_PROOF_EFFORT_OF_LOAD = 16,
  /* Effort that the forward side has to itself. Most questions are about a goal that can be reached, which that side
   * finds on tiles that are cached already. */
  VP_PROOF_FORWARD_HEAD_START = 256,
  /* After that, the forward side gets so many units of effort for each of the backward side's. */
  VP_PROOF_FORWARD_SHARE = 4,
  /* Tiles. Once one side has run out among unloaded cells, there is no way through what is loaded. The other side
   * gets this many more to prove that there is none at all. */
  VP_PROOF_TILES_AFTER_UNKNOWN = 128
};

/* ---- Search: partial paths and journeys ---- */

enum {
  /* Cells, beyond the agent's body. An unloaded chunk this near to a cell counts as being beside it. (paths) */
  VP_JOURNEY_EDGE_GAP = 2,
  /* On a journey, so many cells of cost from the start weigh as much as one cell of distance to the goal. (paths) */
  VP_JOURNEY_COST_PER_DISTANCE = 2,
  /* Chunks. A journey that remembers more forgets them all, which bounds its memory. (paths) */
  VP_JOURNEY_MAX_CHUNKS = 1 << 18
};

/* ---- Search: escapes ---- */

enum {
  /* Cells that the search for a way out may reach. That is a lake of lava some 50 cells wide. */
  VP_MOST_ESCAPE_CELLS = 16384,
  /* Cells that it expands between two looks at the clock. Each takes some microseconds. */
  VP_ESCAPE_CELLS_BETWEEN_CLOCKS = 8
};

/* ---- Search: snapping. All change paths. ---- */

enum {
  /* Sixteenths by which feet may be below a floor and still be on it, as after rounding, or sinking into mud. */
  VP_SNAP_SINKAGE = 2,
  /* Sixteenths by which feet may be above a floor, and rest on it rather than be in the cell that holds them. */
  VP_SNAP_CLEARANCE = 4,
  /* Sixteenths. Nothing tells how wide the body at a goal is, so it is taken to be at least as wide as a player's. */
  VP_SNAP_LEAST_GOAL_WIDTH = 10
};

/* ---- Search: straightening ---- */

enum {
  /* Steps in the longest window. The line that replaces it is kept on the stack. (paths) */
  VP_STRAIGHTEN_MAX_WINDOW = 256,
  /* Steps in the shortest level stretch that is worth straightening on a surface. (paths) */
  VP_STRAIGHTEN_MIN_FLAT = 12,
  /* Cost. A window that is within this of its lower bound has too little to gain. (paths) */
  VP_STRAIGHTEN_MIN_SLACK = VP_ONE / 8,
  /* Extra rounds for a path that was hard to find: it winds a lot, and a little more time hardly shows. (paths) */
  VP_STRAIGHTEN_EXTRA_ROUNDS = 3,
  /* Expansions of the search that pay for the first extra round. Each later one needs twice as many. (paths) */
  VP_STRAIGHTEN_ROUND_EXPANSIONS = 320,
  /* Steps in the first window of the first extra round, and the fraction (one in so many) by which its windows grow.
   * Each later round adds 1 to both, so that the bends get other ends to be pulled from. (paths) */
  VP_STRAIGHTEN_FIRST_WINDOW = 5,
  VP_STRAIGHTEN_WINDOW_GROWTH = 3
};

/* Steps in the windows that every path through a volume is straightened with, in turn, short ones first. (paths) */
#define VP_STRAIGHTEN_WINDOWS 8, 24, 64, VP_STRAIGHTEN_MAX_WINDOW, 96, 36, 12

/* ---- Queries: the weight of the heuristic ---- */

/* Weighted A* multiplies the heuristic by a factor, here in units of VP_ONE. It grows from NEAR at the goal to FAR at a
 * distance of RANGE cells: a short trip is quick anyway, and a detour on it is seen. Set by the terrain and flight
 * benchmarks, for paths that cost about 3% more than the cheapest. (paths) */
enum { VP_SURFACE_WEIGHT_NEAR = 13300, VP_SURFACE_WEIGHT_FAR = 14300, VP_SURFACE_WEIGHT_RANGE = 192 };
enum { VP_VOLUME_WEIGHT_NEAR = 11700, VP_VOLUME_WEIGHT_FAR = 12200, VP_VOLUME_WEIGHT_RANGE = 128 };
enum { VP_EDITING_WEIGHT_NEAR = 10500, VP_EDITING_WEIGHT_FAR = 15000, VP_EDITING_WEIGHT_RANGE = 96 };

enum {
  /* In units of VP_ONE. A walk that is to stand in for a search with edits must leave room for the edits that it
   * misses, and is quick beside them in any case. (paths) */
  VP_WALK_ONLY_WEIGHT_NEAR = 10000,
  /* A walk that has a path with edits to beat goes on until its weighted estimate is so many times that cost. (paths)
   */
  VP_WALK_ONLY_RIVAL_FACTOR = 12500,
  /* The same, on the implicit graph: for one goal nearby, and for a choice of goals. (paths) */
  VP_IMPLICIT_WEIGHT_NEAR = 13500,
  VP_IMPLICIT_CHOOSING_WEIGHT = 11000,
  /* Times that the first of those doubles: after the first side's first turn, and after four times as much work. Either
   * means a long tunnel, which in stone costs 5 to 7 a cell. (paths) */
  VP_MOST_WEIGHT_DOUBLINGS = 2,
  /* Pairs of zones that are compared to find the cheapest overlap. Past this, the heuristic is 0. */
  VP_MOST_ZONE_PAIRS = 1 << 24
};

/* ---- Queries: the level of the hierarchy ---- */

enum {
  /* Cells. A trip this short is searched by cells, in the chunks within the margin of its ends, because the detour to a
   * portal would be much of it. (paths) */
  VP_SHORT_TRIP = 20,
  VP_SHORT_TRIP_MARGIN = 2,
  /* Cells. Superclusters take in about three times the chunks that clusters do. So they are used from the start on
   * trips that are long enough to repay that, but not so long that a budget might not hold it. (paths) */
  VP_LONG_TRIP = 160,
  VP_VERY_LONG_TRIP = 640,
  /* Clusters. Any other search goes on with superclusters once it is spreading, not advancing. It must have entered the
   * first number of clusters. It must also have entered the second for each cell of its trip, up to VP_LONG_TRIP, plus
   * the third for each chunk that it has come nearer. Lower numbers suit a still world, and higher ones a world that is
   * new or edited, where superclusters must be built first. (paths) */
  VP_CLUSTERS_BEFORE_SUPERCLUSTERS = 192,
  VP_CLUSTERS_FOR_A_CELL = 5,
  VP_CLUSTERS_FOR_A_CHUNK = 10,
  /* Goals. Every supercluster that a search meets is compared with each goal. (paths) */
  VP_MOST_GOALS_FOR_SUPERCLUSTERS = 16
};

/* ---- Queries: cheap materials and zones ---- */

enum {
  /* A road is looked for as far off as it could save one part in so many of a path's cost. (paths) */
  VP_CORRIDOR_SAVING_SHARE = 16,
  /* Cells to each side of the path, and above and below it. They bound what a long trip loads. (paths) */
  VP_CORRIDOR_MOST_WIDTH = 192,
  VP_CORRIDOR_MOST_HEIGHT = 32,
  /* Goals, and cells along a side of one. With more, looking around them costs more than a low heuristic. (paths) */
  VP_CORRIDOR_MOST_GOALS = 16,
  VP_CORRIDOR_LARGEST_GOAL = 64,
  /* Chunks along a side of the cache of those without a discount. It holds the widest corridor of a 640-cell trip. */
  VP_DISCOUNT_CACHE_SIDE = 64,
  /* A divisor of the budget, which the cache must fit, since it is never evicted. */
  VP_DISCOUNT_CACHE_BUDGET_DIVISOR = 64
};

/* ---- Queries: further attempts ---- */

enum {
  /* A weighted attempt overestimates costs, so it may pass a max_cost by a third, and by this much more, in units of
   * VP_ONE. A path that is then too expensive is searched for again exactly. (paths) */
  VP_MAX_COST_SLACK_SHARE = 3,
  VP_MAX_COST_SLACK = 4 * VP_ONE,
  /* Failed replays after which a search gives up boxes, and after which it keeps a state for each direction of arrival.
   * Each finds paths that the attempts before it could not, and is slower. (paths) */
  VP_REPLAYS_WITH_BOXES = 2,
  VP_REPLAYS_WITHOUT_FACINGS = 8,
  /* In units of VP_ONE: what a placed block costs extra in the second and third attempt at a path that placed too many.
   * The first prefers a short walk to a block, and the second almost any walk. (paths) */
  VP_LOW_BLOCK_PENALTY = 4 * VP_ONE,
  VP_HIGH_BLOCK_PENALTY = 256 * VP_ONE,
  /* Restarts of one search that edits have overtaken. Only a loader that keeps editing uses them all. */
  VP_MOST_RESTARTS = 8
};

/* ---- Queries: diggers and builders ---- */

enum {
  /* Expansions that the attempt without edits may make: so many, and so many more for each cell of the distance. It is
   * enough to go around a usual obstacle, and small beside a search with edits. (paths) */
  VP_WALK_ONLY_EXPANSIONS = 16384,
  VP_WALK_ONLY_EXPANSIONS_A_CELL = 32,
  /* Chunks that it may touch before edits are tried, in the same way. A bridge may spare it thousands. (paths) */
  VP_WALK_ONLY_CHUNKS = 384,
  VP_WALK_ONLY_CHUNKS_A_CELL = 8,
  /* Cells. A goal that is no single cell is first walked to only if it is farther than this. (paths) */
  VP_NEAR_BLOCK_CELLS = 32,
  /* Cells in a goal's box that are looked through for a place, as such a walk and the relaxed proof need. (paths) */
  VP_LARGEST_SCANNED_GOAL = 4096,

  /* The most goals, parts of goals and cells of distance that the implicit graph is searched for. Every forward
   * expansion tests every goal, and the parts are queued at one go. (paths) */
  VP_MOST_IMPLICIT_GOALS = 256,
  VP_MOST_GOAL_PARTS = 8192,
  VP_LONGEST_IMPLICIT_TRIP = 2048,
  /* Work that it may take: so much, and so much more for each cell of the distance. By then the boxes of tiles are the
   * quicker way through rock. A page of labels counts for a few expansions. (paths) */
  VP_IMPLICIT_WORK = 65536,
  VP_IMPLICIT_WORK_A_CELL = 64,
  VP_WORK_OF_A_LABEL_PAGE = 4,
  /* Work in each side's turn. The first is enough for nearly every miner, and the second for a sealed room. (paths) */
  VP_IMPLICIT_FIRST_SIDE_TURN = 3072,
  VP_IMPLICIT_OTHER_SIDE_TURN = 512,
  /* Steps that its attempts may ban in one query. (paths) */
  VP_MOST_IMPLICIT_BANS = 4,
  /* Cells of overburden that are measured, and the percentage of its dig time that the heuristic counts. Above 100, a
   * miner's search does not go back into the rock when the walk beyond it is dearer than its bound. On real terrain
   * that gives paths about 4% dearer than the cheapest. (paths) */
  VP_THICKEST_OVERBURDEN = 128,
  VP_OVERBURDEN_PERCENT = 160,
  /* The percentage of that which counts for a label that is walking, or has cost less than so many of its cells. That
   * is a tunnel two cells long. (paths) */
  VP_OPEN_OVERBURDEN_PERCENT = 60,
  VP_CELLS_LOOKED_AROUND = 4
};

/* ---- Queries: short cuts by digging and building ---- */

enum {
  /* Steps. Within a leg of this length, a path only goes around what is too small to cut through. (paths) */
  VP_DETOUR_LEG = 8,
  /* In units of VP_ONE. A stretch is a detour if its cost over the bound is that of the path's legs times the margin,
   * or else the most that is usual, and the slack more. (paths) */
  VP_DETOUR_MARGIN = 11200,
  VP_MOST_USUAL_FACTOR = 13800,
  VP_DETOUR_SLACK = 2 * VP_ONE,
  /* Steps of a range that are tried as a detour's ends, since every pair is; and the detours of one path. (paths) */
  VP_DETOUR_SAMPLES = 48,
  VP_MOST_DETOURS = 8,
  /* Steps by which a detour is extended. It often ends on top of its obstacle, where a short cut digs the floor away.
   * (paths) */
  VP_DETOUR_OVERRUN = 2,
  /* Work that a detour is worth: a base, so much for each cell of the bound and of the gain, and this percentage of the
   * gain squared, which is about the area that it leads round. (paths) */
  VP_SHORT_CUT_WORK = 16,
  VP_SHORT_CUT_WORK_A_CELL = 2,
  VP_SHORT_CUT_WORK_A_CELL_OF_GAIN = 20,
  VP_SHORT_CUT_WORK_AREA_PERCENT = 25,
  /* A detour is improved further if its search has saved so much. So is one with so much to gain, if its first search
   * took less than so much work. Costs are in units of VP_ONE. (paths) */
  VP_SAVING_TO_IMPROVE = 20 * VP_ONE,
  VP_GAIN_TO_IMPROVE = 16 * VP_ONE,
  VP_QUICK_SHORT_CUT_WORK = 1000,
  /* Improving ends once a detour's searches have taken so much work together. Beyond that it slows the slowest
   * queries further, and hardly ever finds anything. (paths) */
  VP_WORK_TO_END_IMPROVING = 8000,
  /* A detour whose search has run out is searched again from where this percentage of its bound is left, if that part
   * has so much to gain, in units of VP_ONE. (paths) */
  VP_NARROWED_PERCENT = 60,
  VP_LEAST_NARROWED_GAIN = 6 * VP_ONE,
  /* The weight is above 1 by this percentage of what the detour's cost is above its bound, up to a limit that is in
   * units of VP_ONE. At 100 the detour itself would look as good as anything. (paths) */
  VP_SHORT_CUT_WEIGHT_PERCENT = 70,
  VP_MOST_SHORT_CUT_WEIGHT = 40000,
  /* The percentage of the weight's excess over 1 that is left for improving. (paths) */
  VP_IMPROVING_WEIGHT_PERCENT = 40,
  /* This percentage of the gain is put down to the height between the ends, plus so many cells. For each cell it is at
   * most about a third of what a stair up, or a shaft down, costs in stone; in units of VP_ONE. (paths) */
  VP_SHORT_CUT_HEIGHT_PERCENT = 45,
  VP_SHORT_CUT_HEIGHT_OFFSET = 4,
  VP_MOST_SHORT_CUT_ASCENT_COST = 22000,
  VP_MOST_SHORT_CUT_DESCENT_COST = 12000,
  /* A step is easy to walk if it costs no more than so many times the least. A jump does. (paths) */
  VP_EASY_STEP_FACTOR = 2,
  /* Cells added to the estimate for each edit in a row that leads no nearer. It keeps the search from tunnelling in
   * every direction. (paths) */
  VP_STRAY_EDIT_PENALTY = 40,
  /* In units of VP_ONE: what a short cut must save to be worth a replay. (paths) */
  VP_LEAST_SHORT_CUT_SAVING = VP_ONE / 2
};

/* ---- Queries: work ---- */

enum {
  /* Expansions that touching a chunk counts for, since its tile may have to be built. */
  VP_WORK_OF_A_CHUNK = 16,
  /* Without a max_work, these keep a query in an endless world from hanging: units of work, and chunks. A partial path
   * is wanted soon, and an exact one at any price. */
  VP_DEFAULT_WORK = 4000000,
  VP_DEFAULT_EXACT_WORK = 16000000,
  VP_DEFAULT_PARTIAL_WORK = 250000,
  VP_DEFAULT_CHUNKS = 16384,
  VP_DEFAULT_PARTIAL_CHUNKS = 2048,
  /* Bytes. A digger in endless rock would take a gigabyte before it met any of those. */
  VP_DEFAULT_SEARCH_BYTES = 1 << 28,
  /* Bytes that a search may hold under any budget, so that a tiny budget does not fail ordinary trips. */
  VP_LEAST_SEARCH_BYTES = 1 << 22,
  /* Expansions between two looks at the clock, in a time slice. A digger's takes some microseconds. */
  VP_EXPANSIONS_BETWEEN_CLOCKS = 32,
  /* Expansions between two looks at the limits and the proofs: at most, at least, and as a divisor of those
   * so far. The first looks come sooner, since each expansion may load chunks. (paths) */
  VP_EXPANSIONS_BETWEEN_CHECKS = 256,
  VP_EXPANSIONS_BETWEEN_FIRST_CHECKS = 32,
  VP_CHECK_INTERVAL_DIVISOR = 4,
  /* Batches of a flood between two looks at the clock. */
  VP_FLOOD_BATCHES_BETWEEN_CHECKS = 16,
  /* Cells of its goals that a flood is seeded with between two looks at the clock, which take about as long. */
  VP_FLOOD_SEEDS_BETWEEN_CHECKS = 2048,
  /* Chunks that are scanned to snap the ends of one query, which bounds many goals with a wide radius. */
  VP_MOST_SNAPPING_CHUNKS = 1 << 19,
  /* Nodes. A larger tile of the goal is not prefetched, since a search reads little of it. */
  VP_MOST_PREFETCHED_GOAL_NODES = 512,
  /* Workspaces that are kept for later searches, and the bytes of the largest that is worth keeping. */
  VP_SPARE_WORKSPACES = 4,
  VP_LARGEST_SPARE_WORKSPACE = 1 << 23
};

/* ---- Queries: proofs ---- */

enum {
  /* Work after which a search starts a proof from its goals, which builds backward tiles: so much, and so much more for
   * each cell of the distance, up to a distance. Most searches that succeed have ended by then. */
  VP_WORK_BEFORE_PROOF = 1024,
  VP_WORK_BEFORE_PROOF_A_CELL = 32,
  VP_WORK_BEFORE_PROOF_RANGE = 4096,
  /* More of that work in a volume, whose tiles are expensive; less if the search has little work to spend. */
  VP_WORK_BEFORE_PROOF_IN_VOLUME = 32768,
  VP_WORK_BEFORE_PROOF_IN_VOLUME_LIMITED = 8192,
  /* Effort, which is work and builds together, that the search must also have spent. A proof's first few tiles take
   * about an eighth of this. */
  VP_EFFORT_BEFORE_PROOF = 40960,
  /* Effort that the proof gets before that, where a goal has been enclosed before: enough for a small sealed room. */
  VP_EARLY_PROOF_EFFORT = 256,
  /* Afterwards it gets one part of effort for so many of the search's work, which bounds what it adds. */
  VP_PROOF_SHARE = 8,
  /* Builds, and so many more for each cell of the distance. A search that has made more is reading far more of the
   * world than its trip needs, and the proof gets one part in so many of what the further builds take. */
  VP_BUILDS_BEFORE_PROOF = 32,
  VP_BUILDS_BEFORE_PROOF_A_CELL = 10,
  VP_PROOF_SHARE_OF_BUILDS = 8,
  /* A search has strayed once its f is above this percentage of the estimate at its start, by more than the slack, in
   * units of VP_ONE. After so many builds, the proof then gets one for so many more, up to what a small room takes.
   * Starting sooner doubles the builds in rugged land, where most trips stray. */
  VP_STRAYED_PERCENT = 130,
  VP_STRAYED_SLACK = 12 * VP_ONE,
  VP_BUILDS_BEFORE_ROOM_PROOF = 32,
  VP_ROOM_PROOF_SHARE = 3,
  VP_MOST_ROOM_PROOF_BUILDS = 6,
  /* Work from which a search looks hopeless, and the effort that the proof then gets for each unit more. That is some
     times as long as a digger's expansion takes. If there is a way, the proof soon finds it and stops. */
  VP_WORK_OF_HOPELESS_SEARCH = 65536,
  VP_PROOF_EFFORT_WHEN_HOPELESS = 64,
  /* Work of a digger or a builder after which the relaxed proof runs. If there is a way it mostly takes far less. */
  VP_WORK_BEFORE_RELAXED_PROOF = 8192,
  /* Chunks that a side of that proof expands before it turns outward, and how many chunks away it then aims. */
  VP_RELAXED_EXPANSIONS_INWARD = 128,
  VP_RELAXED_OUTWARD_CHUNKS = 1024,

  /* Work at which a partial path's end is first chosen, which is done again whenever the work has doubled. (paths) */
  VP_WORK_BEFORE_CHOOSING_END = 1024,
  /* Goals, and cells from one. With more, nothing tries to prove that no place is nearer than that end. */
  VP_MOST_GOALS_FOR_NEARER_PROOF = 8,
  VP_WIDEST_NEARER_PROOF = 64,
  /* Work before a proof about `blocks` starts, and one about `max_cost`, which is longer; and the part of all further
   * work that either gets. */
  VP_WORK_BEFORE_BLOCKS_PROOF = 512,
  VP_WORK_BEFORE_COST_PROOF = 16384,
  VP_LIMIT_PROOF_SHARE = 2,
  /* Cells. A goal with more is not seeded into such a proof. */
  VP_MOST_LIMIT_PROOF_SEEDS = 4096,
  /* Cells that are compared for a partial path's end, and tiles that are checked for changes,
   * between two looks at the clock. */
  VP_ENDS_BETWEEN_CHECKS = 1024,
  VP_TILES_BETWEEN_CHECKS = 512,
  /* Steps that are replayed between two looks at the clock. */
  VP_REPLAYED_STEPS_BETWEEN_CHECKS = 16,
  /* Times that the checks of a job's paths may be put off, after which each goes on to the end. That takes edits all
   * along a long path in every tick, or ones that break it in every other. */
  VP_MOST_DEFERRED_CHECKS = 64,
  /* Steps on each side of a broken one that a mending replaces too, the factor by which they grow when it fails, and
   * the expansions that it may take for each. */
  VP_MENDING_MARGIN = 4,
  VP_MENDING_GROWTH = 4,
  VP_MENDING_EXPANSIONS_A_STEP = 512,
  /* A gap is also widened if the way across has so many times its steps. (paths) */
  VP_MOST_MENDED_LENGTH_FACTOR = 2,
  /* Chunks for the proof that a search which met a limit had no way anyhow. The limit is already a true answer. */
  VP_PROOF_CHUNKS_AFTER_LIMIT = 64,
  /* Chunks that a proof may touch beyond twice those of an attempt that ran out, whatever the limit on work. */
  VP_PROOF_CHUNKS_AFTER_ATTEMPT = 256
};

/* ---- Jobs ---- */

enum {
  /* Jobs that hold a workspace at one time, which bounds the memory in use; and the most when urgent ones come. */
  VP_USUAL_ACTIVE_JOBS = 16,
  VP_MOST_ACTIVE_JOBS = 48,
  /* One turn in so many goes to the job that has waited longest, whatever its priority, so that none starves. */
  VP_FAIR_TURN = 4,
  /* Levels of trial, and those that are held while the world is over its budget. Each allows 2 to the power of the last
   * number times as long as the one before, so the trials that a job has lost come to a third of its last. */
  VP_TRIAL_LEVELS = 5,
  VP_TRIAL_LEVELS_OVER_BUDGET = 3,
  VP_TRIAL_GROWTH_BITS = 2,
  /* Restarts after which a job that edits keep overtaking is mended rather than searched anew. */
  VP_RESTARTS_BEFORE_MENDING = 3,
  /* Restarts after which such a job gives "max_work" for any other limit, which only a whole search could confirm. */
  VP_RESTARTS_FOR_A_LIMIT = 8,
  /* For every so many restarts, it gets one more of the shortest turns at once when it is to be mended or rechecked. A
   * detour of 20 steps takes about 20 of them. */
  VP_RESTARTS_A_TURN = 4,
  /* Restarts and mendings after which it ends with "max_work". A mending mostly fits those turns long before, so this
   * takes edits that call for a long detour in every tick. */
  VP_MOST_JOB_RESTARTS = 256,
  /* Deliveries between two looks at the clock, when no edit has to be checked and each is nearly free. */
  VP_QUICK_DELIVERIES = 256
};

/* Seconds. A turn on the host's thread is a fraction of a usual budget. A worker's is longer, to take the lock less. */
#define VP_HOST_TURN_SECONDS 0.00025
#define VP_WORKER_TURN_SECONDS 0.001
/* Seconds of a job's first trial. Most walks take far less, even where their tiles have to be built. */
#define VP_FIRST_TRIAL_SECONDS 0.002
/* Seconds for which a tile's build goes on, however late it is. Taking it up again would be most of a shorter time.
 * They double after so many tries in a row that had to start over, in case the memo is being dropped between them. */
#define VP_LEAST_BUILDING_SECONDS 0.0002
enum { VP_TRIES_BEFORE_BUILDING_LONGER = 64 };
/* Seconds that the host waits for workers before it delivers what they have finished. */
#define VP_HOST_WAIT_SECONDS 0.002
/* Seconds that an idle worker waits. It is woken when there is work, so any long time will do. */
#define VP_WORKER_WAIT_SECONDS 60

/* ---- Round trips ---- */

enum {
  /* Searches for one query. Each but the last has led to a pit, or to a step that cannot be undone. */
  VP_MOST_ROUND_TRIP_SEARCHES = 64,
  /* Steps behind it whose floors and headroom an edit must spare. A winding stair passes under itself after four. */
  VP_SPARED_STEPS = 8
};

/* ---- Crowds ---- */

enum {
  /* A column of the spatial hash is 2 to this power cells wide, which is about a second's walk. */
  VP_CROWD_COLUMN_BITS = 2,
  /* Steps in which a member looks for others. Two that meet head on then have room to change lanes without stopping. */
  VP_CROWD_LOOKAHEAD = 5,
  /* Steps that one claim takes in at most. Only a very fast body, or a very long tick, needs more than three. */
  VP_CROWD_MOST_CLAIMED = 8,
  /* Steps past the last conflict at which a detour rejoins the way, and the same for another way round a passage. */
  VP_CROWD_DETOUR_STEPS = 3,
  VP_CROWD_OTHER_WAY_STEPS = 16,
  /* Steps of a member's way that those who give way to it keep clear. They are asked again for any beyond. */
  VP_CROWD_CLEARED_STEPS = 48,
  /* Steps before a passage at which a member learns that it must wait, at which it gets its turn, and that it leaves
   * free while it waits. */
  VP_CROWD_QUEUE_STEPS = 16,
  VP_CROWD_TURN_STEPS = 5,
  VP_CROWD_EXIT_STEPS = 2,
  /* Steps of open ground that do not end a passage, as there is no room to wait in so few; and of the longest turn. */
  VP_CROWD_PASSAGE_GAP = 2,
  VP_CROWD_LONGEST_PASSAGE = 64,
  /* Places side by side, up to which a gap is a passage. Two streams lock each other up in one that is no wider. */
  VP_CROWD_WIDEST_GAP = 4,
  /* Members in a chain of those who wait for each other, or give way to each other. */
  VP_CROWD_LONGEST_CHAIN = 64,
  /* Expansions of one search: for a detour, and for each second of delay in one for another way; back to the path; for
   * a place to give way in; for a place near a goal, and for a mere look round; and of any. */
  VP_CROWD_DETOUR_WORK = 48,
  VP_CROWD_OTHER_WAY_WORK = 256,
  VP_CROWD_REJOIN_WORK = 1024,
  VP_CROWD_REFUGE_WORK = 2048,
  VP_CROWD_GATHER_WORK = 320,
  VP_CROWD_GLANCE_WORK = 4,
  VP_CROWD_MOST_WORK = 4096,
  /* Expansions after which an update puts off the searches that can wait, and one more for so many members. Searches
   * for another way have a share of that for themselves, and what one of them overspends is taken from later updates.
   */
  VP_CROWD_UPDATE_WORK = 256,
  VP_CROWD_MEMBERS_AN_EXPANSION = 4,
  VP_CROWD_OTHER_WAY_SHARE = 3,
  /* Times in a row that neither of two can give way, before the one that asks is stuck. The manual states it. */
  VP_CROWD_MOST_REFUSALS = 10,
  /* Tiles that an update keeps at hand. A power of two. */
  VP_CROWD_HELD_TILES = 64
};

/* Cells. A member claims this far ahead, and two ticks more, which is enough to round a corner at full speed. */
#define VP_CROWD_CLAIM_AHEAD 1.0
/* Cells from a step at which a member begins to round it, where there is room. */
#define VP_CROWD_CORNER 0.9
/* Cells by which a body may be off its move: to the side or below, and above, as in a jump. */
#define VP_CROWD_STRAY 0.7
#define VP_CROWD_STRAY_UP 1.6
/* Cells. A rise that is no higher is steered over, if the agent can step it. */
#define VP_CROWD_LEVEL 0.6
/* Cells. A move that is longer on the map, such as a link, claims no room between its ends. */
#define VP_CROWD_LONGEST_CLAIM 6.0
/* Cells. A body that is this far from its path has a new one sooner than it finds the old. */
#define VP_CROWD_FARTHEST_REJOIN 32.0
/* Cells between two goals that count as one place to gather at. The ends of chasers' paths differ by so much. */
#define VP_CROWD_SAME_PLACE 2.5
/* Cells from which one that has arrived does not just gather again, but needs a new path. */
#define VP_CROWD_FARTHEST_RETURN 4.0
/* Cells that count as headway. */
#define VP_CROWD_HEADWAY 0.05
/* Cells a second. A body that the crowd does not steer has been teleported if it seems faster. */
#define VP_CROWD_FASTEST_BODY 30.0

/* What a search adds for a move, in walked cells. Each is about the time that it is likely to lose. */
#define VP_CROWD_COST_OF_TURNING 0.1
#define VP_CROWD_COST_OF_QUEUE 1.0
#define VP_CROWD_COST_OF_MEETING 2.0
#define VP_CROWD_COST_OF_PUSHING 3.0
#define VP_CROWD_COST_OF_FIXED_BODY 6.0
/* The same for a place to give way in: one in a passage, and one that is another's. */
#define VP_CROWD_COST_OF_NARROW_REFUGE 8.0
#define VP_CROWD_COST_OF_TAKEN_REFUGE 4.0
/* Walked cells that a detour must save, so that a member does not waver. */
#define VP_CROWD_LEAST_GAIN 0.3
/* Walked cells that one cell nearer to a goal is worth to a member that gathers, and the same as its search's guide. */
#define VP_CROWD_WORTH_OF_NEARNESS 8.0
#define VP_CROWD_PULL_OF_GOAL 3.0

/* Seconds ahead up to which a search heeds those that are moving. */
#define VP_CROWD_FORECAST_SECONDS 1.25
/* Seconds by which two that cross must miss each other, since each claims room ahead. */
#define VP_CROWD_MARGIN_SECONDS 0.25
/* Seconds in which one that closes up behind another would cover the gap. It keeps them from stopping and starting. */
#define VP_CROWD_EASING_SECONDS 0.25
/* Seconds between a member's tries: to get past the one in its way; at a detour; and at anything that has failed. */
#define VP_CROWD_ASK_SECONDS 0.1
#define VP_CROWD_DETOUR_SECONDS 0.4
#define VP_CROWD_RETRY_SECONDS 1.0
/* Seconds for which a body may hover near a step before it counts as there. */
#define VP_CROWD_SETTLE_SECONDS 0.25
/* Seconds without headway after which a body has caught on a corner, and after which others go round it. */
#define VP_CROWD_SNAG_SECONDS 0.75
#define VP_CROWD_STALL_SECONDS 1.5
/* Seconds after which a member that is not being steered counts as a fixed body. The manual states it. */
#define VP_CROWD_SILENT_SECONDS 1.0
/* Seconds of waiting after which a member has a passage closed to the other side; and seconds in which nobody has come
 * through it, after which the member goes in anyway. */
#define VP_CROWD_TURN_SECONDS 4.0
#define VP_CROWD_LONGEST_TURN_SECONDS 10.0
/* Seconds of waiting after which a member asks a lesser one to give way even if that is not deadlocked: one that goes
 * another way, and any. */
#define VP_CROWD_INSIST_SECONDS 2.0
#define VP_CROWD_OVERTAKE_SECONDS 10.0
/* Seconds for which one that has left a dead end stays out of it, at most. */
#define VP_CROWD_COURTESY_SECONDS 15.0

/* ---- Fields and places ---- */

enum {
  /* Cells of cost that a field reaches if it is given no max_cost. The manual states it. */
  VP_DEFAULT_FIELD_COST = 128,
  /* Places. Such a field doubles its reach for a reader that it misses, while it is this small and so cheap. */
  VP_SMALL_FIELD = 1 << 15,
  /* Cells of cost that a local field reaches beyond the drift so far, which covers a goal's next step or two. */
  VP_LOCAL_FIELD_MARGIN = 2,
  /* Times that one read mends a field. More than one is for a loader that edits, and that might go on for ever. */
  VP_MOST_MENDS_A_READ = 8,
  /* A field that ran out of work keeps its reach until mending has changed its size by one part in so many. It is then
   * searched anew, since the same work would reach noticeably more or less far. */
  VP_CUT_FIELD_SLACK = 8,
  /* Cells. `prepare` builds no cluster for a smaller region: most are never entered, and one takes under a microsecond.
   */
  VP_SMALLEST_PREPARED_REGION = 8,
  /* Regions searched that each prepared chunk counts for towards a reach index, so that preparing a box pays for one.
   */
  VP_CREDIT_FOR_A_PREPARED_CHUNK = 64,
  /* `prepare` stops once memory is one part in so many over the budget: the rest would be evicted at once. */
  VP_PREPARE_OVERSHOOT_SHARE = 8,
  /* Chunks, nearest first, that a random place is drawn from. It bounds the time for a wide radius. */
  VP_MOST_RANDOM_CHUNKS = 2048
};

#endif
