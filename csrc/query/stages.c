#include "query/stages.h"

#include "hierarchy/reach_index.h"
#include "query/attempt.h"
#include "query/build_path.h"
#include "query/cheaper_path.h"
#include "query/corridor.h"
#include "query/cut_detours.h"
#include "query/flood_field.h"
#include "query/implicit_attempt.h"
#include "query/mend_path.h"
#include "query/partial.h"
#include "query/prove.h"
#include "query/round_trip.h"
#include "query/snap_ends.h"
#include "query/walk_first.h"
#include "tile/cache.h"

static vp_status run_stage(vp_search *search, vp_run_context *context, bool on_host) {
  switch (search->progress.stage) {
  case VP_STAGE_SNAP_ENDS:
    return vp_stage_snap_ends(search, context, on_host);
  case VP_STAGE_WALK_ONLY:
    return vp_stage_walk_only(search, context);
  case VP_STAGE_CUT_DETOURS:
    return vp_stage_cut_detours(search, context);
  case VP_STAGE_IMPLICIT_ATTEMPT:
    return vp_stage_implicit_attempt(search, context);
  case VP_STAGE_START_ATTEMPT:
    return vp_stage_start_attempt(search, context);
  case VP_STAGE_EXPAND:
    return vp_stage_expand(search, context);
  case VP_STAGE_CHOOSE_END:
    return vp_stage_choose_end(search);
  case VP_STAGE_BUILD_PATH:
    return vp_stage_build_path(search, context);
  case VP_STAGE_CORRIDOR:
    return vp_stage_corridor(search, context);
  case VP_STAGE_CHEAPER_PATH:
    return vp_stage_cheaper_path(search, context);
  case VP_STAGE_PROVE:
    return vp_stage_prove(search, context);
  case VP_STAGE_PROVE_RETURN:
    return vp_stage_prove_return(search, context);
  case VP_STAGE_FLOOD:
    return vp_stage_flood(search, context);
  case VP_STAGE_RECHECK:
    return vp_stage_recheck(search, context);
  case VP_STAGE_REPLAY_MENDED:
    return vp_stage_replay_mended(search, context);
  case VP_STAGE_SEARCH_GAP:
    return vp_stage_search_gap(search, context);
  case VP_STAGE_WAY_BACK:
    return vp_stage_way_back(search, context);
  case VP_STAGE_ENDED:
    break;
  }
  return VP_OK;
}

static vp_status start_or_resume(vp_search *search, vp_run_context *context) {
  if (search->workspace) {
    /* A loader may have defined materials meanwhile. */
    vp_traits_release(&search->world->memory, search->traits);
    search->traits = vp_profile_traits(search->profile);
  } else if (!vp_search_take_workspace(search)) {
    return VP_NO_MEMORY;
  }
  search->workspace->astar.run_context = context;
  search->workspace->astar.traits = search->traits;
  context->build.paused = &search->workspace->paused_build;
  context->build.assumption = search->assumption;
  vp_view_retry(&search->workspace->view);
  return VP_OK;
}

static vp_status run_until_ended(vp_search *search, vp_run_context *context, bool on_host) {
  VP_TRY(start_or_resume(search, context));
  for (;;) {
    VP_TRY(run_stage(search, context, on_host));
    if (search->round_trip && search->progress.stage == VP_STAGE_ENDED) {
      vp_round_trip_review(search);
    }
    if (search->progress.stage == VP_STAGE_ENDED) {
      return VP_OK;
    }
    if (vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
}

vp_status vp_run_stages(vp_search *search, vp_run_context *context, bool on_host) {
  if (search->progress.stage == VP_STAGE_ENDED) {
    return VP_OK;
  }
  VP_ASSERT(context->build.builds == 0);
  vp_status status = run_until_ended(search, context, on_host);
  search->progress.builds += context->build.builds;
  if (status == VP_PENDING || status == VP_NEEDS_CHUNKS) {
    if (vp_attempt_suspend(search) == VP_OK) {
      return status;
    }
    status = VP_NO_MEMORY;
  }
  if (status != VP_OK) {
    VP_ASSERT(status == VP_NO_MEMORY);
    vp_search_drop_paths(search);
    vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
    vp_search_return_workspace(search);
    return VP_OK;
  }

  if (on_host && search->progress.proof_state != VP_PROOF_NOT_STARTED) {
    const vp_reach_set *sides = search->workspace->proof.sides;
    vp_reach_index_add_credit(search->profile,
                              sides[VP_PROOF_FORWARD].reached.count + sides[VP_PROOF_BACKWARD].reached.count);
  }
  /* A whole path is confirmed by itself. Any other answer is confirmed against the tiles that the workspace holds. */
  if (search->outcome.status == VP_OK && search->query.question == VP_ASK_PATH && !search->for_field) {
    vp_search_return_workspace(search);
  }
  return VP_OK;
}
