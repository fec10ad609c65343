/* ---- search: batched expansion ---- */

enum {
  /* Candidates that a batch lists before it accepts them. They are kept on the stack. */
  VP_BATCH_CANDIDATES = 64,
  /* Cost. Cells whose estimates are this close together form one level, and may be expanded in one batch. (paths) */
  VP_BATCH_LEVEL_DEPTH = VP_ONE / 2,
  /* A level goes on cell by cell once it has taken one expansion for every so many before it. It may be the last
   * level, most of whose cells need not be expanded at all. (paths) */
  VP_BATCH_LEVEL_SHARE = 4
};

/* ---- search: flow fields ---- */

enum {
  /* Cells that a flood expands together, so that their waits for memory overlap. (paths) */
  VP_FLOOD_BATCH = 64,
  /* Cost. The narrowest round: one as narrow as a nearly free move would be nearly empty. (paths) */
  VP_FLOOD_MIN_ROUND_WIDTH = VP_ONE / 2,
  /* Rounds. A cell that is due later than this waits in a heap, instead of being passed over in each round. (paths) */
  VP_FLOOD_ROUNDS_AHEAD = 8,
  /* Entries of the cache through which tiles share their moves. A miss only lists a move twice. */
  VP_FLOOD_MOVE_CACHE = 128,
  /* Cache lines of field cells that a read prefetches, from where the cell's slice of its chunk begins. */
  VP_FLOOD_PREFETCH_LINES = 4
};

/* ---- search: the heuristic ---- */

enum {
  /* Goals and links that are measured to separately; each slows every estimate. The rest share a box. (paths) */
  VP_HEURISTIC_TARGETS = 8,
  /* Links that are ranked as short cuts, each by a pass over all links. The rest share one target. (paths) */
  VP_HEURISTIC_RANKED_LINKS = 64
};

/* ---- search: reachability proofs ---- */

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
  /* Effort that the forward side has to itself. Most questions are about a goal that can be reached, which that side
   * finds on tiles that are cached already. */
  VP_PROOF_FORWARD_HEAD_START = 256,
  /* After that, the forward side gets so many units of effort for each of the backward side's. */
  VP_PROOF_FORWARD_SHARE = 4,
  /* Tiles. Once one side has run out among unloaded cells, there is no way through what is loaded. The other side
   * gets this many more to prove that there is none at all. */
  VP_PROOF_TILES_AFTER_UNKNOWN = 128
};

/* ---- search: partial paths and journeys ---- */

enum {
  /* Cells, beyond the agent's body. An unloaded chunk this near to a cell counts as being beside it. (paths) */
  VP_JOURNEY_EDGE_GAP = 2,
  /* On a journey, so many cells of cost from the start weigh as much as one cell of distance to the goal. (paths) */
  VP_JOURNEY_COST_PER_DISTANCE = 2,
  /* Chunks. A journey that remembers more forgets them all, which bounds its memory. (paths) */
  VP_JOURNEY_MAX_CHUNKS = 1 << 18
};

/* ---- search: straightening ---- */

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
