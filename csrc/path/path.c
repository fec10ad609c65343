#include "path/path.h"

#include "base/status.h"
#include "path/replay.h"
#include "tile/agent.h"

vp_path *vp_path_create(vp_world *world, const vp_profile *profile) {
  vp_path *path = vp_alloc_zero(&world->memory, sizeof *path);
  if (path) {
    path->even_width = profile->rules.body.max.x != -profile->rules.body.min.x;
  }
  return path;
}

void vp_path_free(vp_memory *memory, vp_path *path) {
  if (!path) {
    return;
  }
  VP_DISCARD(memory, path->steps);
  VP_DISCARD(memory, path->edits);
  VP_DISCARD(memory, path->stamps);
  vp_free(memory, path);
}

void vp_path_destroy(vp_path *path) {
  if (!path) {
    return;
  }
  vp_agent *agent = path->agent;
  vp_world_disown(&path->owned);
  vp_path_free(&agent->world->memory, path);
  vp_agent_destroy(agent);
}

static void destroy_owned(vp_owned *owned) {
  vp_path_destroy((vp_path *)owned);
}

void vp_path_hand_over(vp_path *path, vp_agent *agent) {
  path->agent = agent;
  agent->users++;
  vp_world_own(agent->world, &path->owned, destroy_owned);
}

uint32_t vp_path_length(const vp_path *path) {
  return path->steps.count;
}
double vp_path_cost(const vp_path *path) {
  return (double)path->steps.items[path->steps.count - 1].cost / VP_ONE;
}
bool vp_path_partial(const vp_path *path) {
  return path->partial;
}
uint32_t vp_path_goal(const vp_path *path) {
  return path->goal;
}

vp_step vp_path_step(const vp_path *path, uint32_t index) {
  const vp_waypoint *step = &path->steps.items[index];
  double aside = path->even_width ? 0.5 : 0;
  vp_point feet = {step->pos.x + aside, step->pos.y - 0.5 + (double)step->feet / VP_SIXTEENTHS, step->pos.z + aside};
  return (vp_step){step->pos, vp_symbol_name(&path->agent->world->symbols, step->action), (double)step->cost / VP_ONE,
                   feet};
}

const vp_edit *vp_path_edits(const vp_path *path, uint32_t *count) {
  *count = path->edits.count;
  return path->edits.items;
}

void vp_path_swap(vp_path *a, vp_path *b) {
  vp_path first = *a;
  vp_path second = *b;
  *a = second, *b = first;
  a->owned = first.owned, b->owned = second.owned;
}

/* Appends steps `first` to `end` - 1, which follow on from the step before `first`. */
static bool append(vp_memory *memory, vp_waypoints *steps, const vp_path *from, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++) {
    vp_waypoint step = from->steps.items[i];
    step.cost =
        steps->count
            ? vp_capped((uint64_t)steps->items[steps->count - 1].cost + step.cost - from->steps.items[i - 1].cost)
            : 0;
    if (!steps->count) {
      step.action = VP_WORD_START, step.is_link = false;
    }
    if (!VP_PUSH(memory, *steps, step)) {
      return false;
    }
  }
  return true;
}

static vp_status replay(vp_agent *agent, vp_path *path) {
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, agent));
  vp_path_replay(&eval_session.cell_eval, path);
  return vp_eval_session_close(&eval_session, VP_OK);
}

vp_status vp_path_splice(const vp_path *path, uint32_t keep_from, uint32_t first, uint32_t last, const vp_path *cluster,
                         vp_path **spliced) {
  vp_world *world = path->agent->world;
  uint32_t length = path->steps.count;
  uint32_t cluster_length = cluster->steps.count;
  if (keep_from > first || first > last || first >= length || last > length ||
      !vp_same(cluster->steps.items[0].pos, path->steps.items[first].pos) ||
      (last < length && !vp_same(cluster->steps.items[cluster_length - 1].pos, path->steps.items[last].pos))) {
    return vp_refuse(world, "the patch does not fit between those steps");
  }
  vp_path *joined = vp_path_create(world, path->agent->profile);
  bool made = joined && append(&world->memory, &joined->steps, path, keep_from, first + 1) &&
              append(&world->memory, &joined->steps, cluster, 1, cluster_length) &&
              append(&world->memory, &joined->steps, path, last + 1, length);
  vp_status status = made ? replay(path->agent, joined) : VP_NO_MEMORY;
  if (status != VP_OK) {
    vp_path_free(&world->memory, joined);
    return status;
  }
  joined->goal = last < length ? path->goal : cluster->goal;
  joined->partial = last < length ? path->partial : cluster->partial;
  vp_path_hand_over(*spliced = joined, path->agent);
  return VP_OK;
}
