/* ---- Queries: the weight of the heuristic ---- */

/* Weighted A* multiplies the heuristic by a factor, here in units of VP_ONE. It grows from NEAR at the goal to FAR at a
 * distance of RANGE cells: a short trip is quick anyway, and a detour on it is seen. Set by the terrain and flight
 * benchmarks, for paths that cost about 3% more than the cheapest. (paths) */
enum { VP_SURFACE_WEIGHT_NEAR = 12300, VP_SURFACE_WEIGHT_FAR = 13700, VP_SURFACE_WEIGHT_RANGE = 384 };
enum { VP_VOLUME_WEIGHT_NEAR = 11700, VP_VOLUME_WEIGHT_FAR = 12200, VP_VOLUME_WEIGHT_RANGE = 128 };
enum { VP_EDITING_WEIGHT_NEAR = 10500, VP_EDITING_WEIGHT_FAR = 15000, VP_EDITING_WEIGHT_RANGE = 96 };

enum {
  /* In units of VP_ONE. A search for a short cut has little work to spend, and a path to fall back on. (paths) */
  VP_SHORT_CUT_WEIGHT = 16000,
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
  /* Clusters. Any other search starts again on superclusters once it has entered the first number of clusters, and the
   * second number more for each chunk that it has come nearer: it is then spreading, not advancing. (paths) */
  VP_CLUSTERS_BEFORE_RESTART = 24,
  VP_CLUSTERS_FOR_A_CHUNK = 6,
  /* Goals. Every supercluster that a search meets is compared with each goal. (paths) */
  VP_MOST_GOALS_FOR_SUPERCLUSTERS = 16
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
  /* Steps. Within a leg of this length, a path only goes around what is too small to cut through. (paths) */
  VP_DETOUR_LEG = 8,
  /* A path makes a detour if the line through its legs, or its cost, is over this percentage of the direct cost, by
   * more than the slack, which is in units of VP_ONE. Rough ground alone stays below both. (paths) */
  VP_DETOUR_LEGS_PERCENT = 113,
  VP_DETOUR_COST_PERCENT = 150,
  VP_DETOUR_SLACK = 2 * VP_ONE,
  /* Expansions that a search for a short cut may make: a base, so many for each cell of the known path's cost and of
   * its excess over the direct cost, and excess^2 * (cost + OFFSET) / DIVISOR. The first terms follow a straight line,
   * and the last is about the number of cells that a cheaper path might pass. (paths) */
  VP_SHORT_CUT_EXPANSIONS = 192,
  VP_SHORT_CUT_EXPANSIONS_A_CELL = 9,
  VP_SHORT_CUT_EXPANSIONS_AN_EXCESS_CELL = 12,
  VP_SHORT_CUT_VOLUME_OFFSET = 576,
  VP_SHORT_CUT_VOLUME_DIVISOR = 256,
  /* A short cut must save one part in so many of the known path's cost, or it is not worth its edits. (paths) */
  VP_SHORT_CUT_SAVING_SHARE = 20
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
  /* Expansions between two looks at the clock and the limits. The first looks come sooner, so that a search that should
   * use superclusters is noticed early. (paths) */
  VP_EXPANSIONS_BETWEEN_CHECKS = 256,
  VP_EXPANSIONS_BETWEEN_FIRST_CHECKS = 64,
  /* Batches of a flood between two looks at the clock. */
  VP_FLOOD_BATCHES_BETWEEN_CHECKS = 16,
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
  /* Effort that the proof gets before that, if its first tile is cached: enough for a small sealed room. */
  VP_EARLY_PROOF_EFFORT = 256,
  /* Afterwards it gets one part of effort for so many of the search's work, which bounds what it adds. */
  VP_PROOF_SHARE = 8,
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
  /* Restarts after which a job is finished at one go, because edits might overtake it for ever. */
  VP_RESTARTS_IN_TURNS = 3,
  /* Deliveries between two looks at the clock, when no edit has to be checked and each is nearly free. */
  VP_QUICK_DELIVERIES = 256
};

/* Seconds. A turn on the host's thread is a fraction of a usual budget. A worker's is longer, to take the lock less. */
#define VP_HOST_TURN_SECONDS 0.00025
#define VP_WORKER_TURN_SECONDS 0.001
/* Seconds that the host waits for workers before it delivers what they have finished. */
#define VP_HOST_WAIT_SECONDS 0.002
/* Seconds that an idle worker waits. It is woken when there is work, so any long time will do. */
#define VP_WORKER_WAIT_SECONDS 60

/* ---- Fields and places ---- */

enum {
  /* Cells of cost that a field reaches if it is given no max_cost. The manual states it. */
  VP_DEFAULT_FIELD_COST = 128,
  /* Places. Such a field doubles its reach for a reader that it misses, while it is this small and so cheap. */
  VP_SMALL_FIELD = 1 << 15,
  /* Cells of cost that a local field reaches beyond the drift so far, which covers a goal's next step or two. */
  VP_LOCAL_FIELD_MARGIN = 2,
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
