/* What the stages of a search share. A stage does some of its work and may set the next stage. Any result but VP_OK
 * stops vp_search_work(), and the stage is called again when that is. */
#ifndef VP_QUERY_STAGES_H
#define VP_QUERY_STAGES_H

#include "query/state.h"

enum {
  VP_WORK_OF_SEARCH_TILE = 16,  /* the steps that taking up a chunk counts for */
  VP_USUAL_SEARCH_TILES = 16384 /* the most chunks that a search without a max_work takes up */
};

static inline bool vp_search_asks_for_a_path(const vp_search *search) {
  return search->query.question <= VP_ASK_ROUTE;
}

enum { VP_MOST_PRESSURE = 2 }; /* further passes for a path that places fewer blocks */

static inline uint32_t vp_search_cost_limit(const vp_search *search) {
  return search->query.has_max_cost ? vp_fixed(fmin(search->query.max_cost, VP_MAX_PATH_COST)) : VP_COST_CEILING;
}

static inline uint32_t vp_search_chunks_taken(const vp_search *search) {
  return search->progress.by_superclusters ? search->workspace->astar.chunks_touched
                                           : search->workspace->astar.tile_set.list.count;
}

static inline uint64_t vp_search_work_done(const vp_search *search) {
  return search->workspace->astar.expansions + (uint64_t)VP_WORK_OF_SEARCH_TILE * vp_search_chunks_taken(search);
}

/* Under a budget, `held`, the bytes of the search's own state and of the tiles that it holds, must fit too. */
bool vp_search_out_of_work(const vp_search *search, uint64_t work, uint32_t search_tiles, size_t held);
/* Ends with this reason or, if a partial path is asked for, goes on to find it. */
void vp_search_give_up(vp_search *search, vp_status status, vp_limit limit);

vp_status vp_search_place(vp_search *search, vp_run_context *run_context, bool on_host);

bool vp_search_may_scout(const vp_search *search);
vp_status vp_search_scout(vp_search *search, vp_run_context *run_context);
/* Looks for a cheaper way than the search's path, which makes no edits. */
vp_status vp_search_cut(vp_search *search, vp_run_context *run_context);

/* Sets up a pass as the run context's kind, and seeds it. */
vp_status vp_search_start_pass(vp_search *search, vp_run_context *run_context);
vp_status vp_search_aim(vp_search *search, vp_run_context *run_context);
/* Chooses to start again among superclusters, if the pass has flooded many clusters. */
bool vp_search_try_superclusters(vp_search *search);
/* Chooses another pass, if one might find what the last has missed. */
bool vp_search_try_harder(vp_search *search);

/* Fills a path from a pass that has arrived. `broken` is the first step that its own edits rule out, if it has one. */
vp_status vp_search_write_steps(vp_search *search, vp_run_context *run_context, vp_path *path, uint32_t *broken);
/* Keeps later passes from taking that step. False if too many are banned already. */
bool vp_search_ban_step(vp_search *search, const vp_path *path, uint32_t broken);
/* Ends the search with this path. */
void vp_search_deliver(vp_search *search, vp_path *path);
vp_status vp_search_trace(vp_search *search, vp_run_context *run_context);

void vp_search_begin_flood(vp_search *search);
vp_status vp_search_flood(vp_search *search, vp_run_context *run_context);

vp_status vp_search_look_back(vp_search *search, vp_run_context *run_context);
vp_status vp_search_prove(vp_search *search, vp_run_context *run_context);
vp_status vp_search_prove_return(vp_search *search, vp_run_context *run_context);

void vp_search_note_unloaded(vp_search *search, vp_pos corner);
/* Notes the chunks that left either side of the proof in doubt. */
void vp_search_list_unloaded(vp_search *search, const vp_proof *proof);

#endif
