/* Path refinement: the abstract path of an attempt that has arrived becomes steps. They are straightened, replayed
 * against their own edits and held to the limits of the query. A path that fails leads to another attempt. */
#ifndef VP_QUERY_BUILD_PATH_H
#define VP_QUERY_BUILD_PATH_H

#include "query/state.h"

/* Makes the path of an attempt that has arrived, which the caller owns if the result is VP_OK. `broken` is its first
 * step that its own edits rule out, or else past its last. VP_NOT_FOUND if the attempt's way has no steps after all. */
vp_status vp_build_path(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken);
/* The second half of that, for the search's `unchecked_path`, which is replayed from the step that it has come to. */
vp_status vp_check_path(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken);
/* An empty path with the query's options. NULL without memory. */
vp_path *vp_search_new_path(vp_search *search);
/* Makes it the `unchecked_path` if writing it gave VP_OK, and frees it otherwise. Returns that status. */
vp_status vp_search_take_unchecked_path(vp_search *search, vp_path *path, vp_status status);
/* Keeps later attempts from taking that step. False if too many are banned already. */
bool vp_ban_step(vp_search *search, const vp_path *path, uint32_t broken);
/* The same for an attempt on the implicit graph, which has something to fall back on and so gives up sooner. */
static inline bool vp_ban_implicit_step(vp_search *search, const vp_path *path, uint32_t broken) {
  return search->progress.failed_replays < VP_MOST_IMPLICIT_BANS && vp_ban_step(search, path, broken);
}
/* Ends the search with this path, and takes it over. */
void vp_answer_with_path(vp_search *search, vp_path *path);
/* The same, with the cheaper of the fallback path and this one, which may be NULL. */
void vp_answer_with_cheaper(vp_search *search, vp_path *path);
/* Goes on to an attempt to beat the fallback path. */
void vp_seek_cheaper_path(vp_search *search, vp_purpose purpose);
/* Ends the search with its fallback path, unless a discount or a nearer goal may yet beat it. */
void vp_improve_or_answer(vp_search *search);

/* Replays the path from the step that the search has come to, until that is `end` or a step that cannot be made. */
vp_status vp_replay_on(vp_search *search, vp_run_context *context, vp_path *path, uint32_t end);

/* VP_LIMIT_NONE if the path will do. */
vp_limit vp_limit_broken_by(const vp_search *search, const vp_path *path, uint32_t broken);

vp_status vp_stage_build_path(vp_search *search, vp_run_context *context);

#endif
