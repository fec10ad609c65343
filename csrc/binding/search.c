#include "binding/search.h"

#include <string.h>

#include "binding/handle.h"
#include "binding/path.h"
#include "binding/query.h"
#include "binding/record.h"
#include "binding/values.h"

enum { MAX_UNLOADED = 256, SEARCH_BYTES = 16 << 10 };
enum { ARG_AGENT = 1, ARG_FROM, ARG_QUERY, ARG_TO, ARG_RESUMABLE };

/* An outcome that no longer depends on its search. */
typedef struct {
  vp_outcome outcome;
  vp_pos unloaded[MAX_UNLOADED];
} answer;

/* `path` is an empty handle, or NULL if the question has no path for an answer. */
static void take_answer(lua_State *L, const vpl_ref *ref, vp_search *search, vpl_handle *path, answer *taken) {
  vp_outcome outcome = vp_search_outcome(search);
  if (outcome.status != VP_UNLOADED) {
    outcome.unloaded_count = 0;
  }
  if (outcome.unloaded_count > MAX_UNLOADED) {
    outcome.unloaded_count = MAX_UNLOADED;
  }
  if (outcome.unloaded_count > 0) {
    memcpy(taken->unloaded, outcome.unloaded, outcome.unloaded_count * sizeof(vp_pos));
  }
  taken->outcome = outcome;

  vp_path *found = path && outcome.status != VP_PENDING ? vp_search_take_path(search) : NULL;
  if (found) {
    vpl_adopt_path(L, path, ref, found);
  }
}

static void push_unloaded(lua_State *L, const answer *taken, const vpl_units *units) {
  lua_createtable(L, (int)taken->outcome.unloaded_count, 0);
  for (uint32_t i = 0; i < taken->outcome.unloaded_count; i++) {
    vp_pos min = taken->unloaded[i];
    lua_createtable(L, 2, 0);
    vpl_push_position(L, min, units);
    lua_rawseti(L, -2, 1);
    vpl_push_position(L, (vp_pos){min.x + VP_CHUNK - 1, min.y + VP_CHUNK - 1, min.z + VP_CHUNK - 1}, units);
    lua_rawseti(L, -2, 2);
    lua_rawseti(L, -2, (int)i + 1);
  }
}

/* The path's handle, if there is one, is on top. */
static int push_answer(lua_State *L, const vpl_ref *ref, const vpl_handle *path, const answer *taken) {
  vp_status status = taken->outcome.status;
  bool has_path = path && path->object;
  if (status == VP_OK) {
    if (!has_path) {
      lua_pushboolean(L, true);
    }
    return 1;
  }

  vpl_push_failure(L, ref->world, status);
  bool proven = status == VP_UNREACHABLE || status == VP_BAD_START || status == VP_BAD_GOAL;
  if (has_path) {
    lua_remove(L, -2);
  } else if (!path && proven) {
    lua_pushboolean(L, false);
    lua_replace(L, -3);
  }

  if (status == VP_LIMIT) {
    vpl_push_limit(L, taken->outcome.limit);
  }
  if (status == VP_UNLOADED) {
    push_unloaded(L, taken, &ref->units);
  }
  return status == VP_LIMIT || status == VP_UNLOADED ? 3 : 2;
}

/* Hands over a search that needs chunks, so that its work so far is kept. A handle must exist before its object does,
 * so it takes the one on top, which was made for its path. */
static int push_unfinished(lua_State *L, const vpl_ref *agent, vp_search *search, vpl_handle *handle) {
  handle->kind = VPL_SEARCH;
  handle->search_state = VPL_SEARCH_STARTED;
  vpl_adopt(L, handle, agent, search, SEARCH_BYTES);
  vpl_push_failure(L, agent->world, VP_NEEDS_CHUNKS);
  lua_pushvalue(L, -3);
  return 3;
}

static int answer_at_once(lua_State *L, const vpl_ref *agent, const vp_query *query, vpl_handle *path) {
  vp_search *search = NULL;
  vp_status status = vp_search_create(agent->object, query, &search);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent->world, status);
  }

  status = vp_search_run(search);
  if (status == VP_NEEDS_CHUNKS && path && lua_toboolean(L, ARG_RESUMABLE)) {
    return push_unfinished(L, agent, search, path);
  }

  answer taken;
  take_answer(L, agent, search, path, &taken);
  if (taken.outcome.status == VP_PENDING) {
    taken.outcome.status = status;
  }
  vp_search_destroy(search);
  return push_answer(L, agent, path, &taken);
}

static bool gives_path(lua_State *L, int query) {
  return !vpl_field_flag(L, query, "yes_or_no");
}

static void read_start(lua_State *L, const vpl_ref *agent, vp_query *query) {
  query->from = vpl_check_cell_and_offset(L, ARG_FROM, &agent->units, "from", &query->from_offset);
}

static int between_cells(lua_State *L, vp_question question, vpl_handle *path) {
  vpl_ref agent = vpl_check(L, ARG_AGENT, VPL_AGENT);
  vp_query query = {.question = question};
  read_start(L, &agent, &query);
  vp_goal goal = {0};
  goal.pos = vpl_check_cell_and_offset(L, ARG_TO, &agent.units, "goal", &goal.offset);
  query.goals = &goal;
  query.goal_count = 1;
  return answer_at_once(L, &agent, &query, path);
}

/* These two take no options: the query is only kept with the path. */
static int search_find(lua_State *L) {
  lua_settop(L, ARG_RESUMABLE);
  return between_cells(L, VP_ASK_PATH, vpl_new_path(L, ARG_QUERY));
}

static int search_reachable(lua_State *L) {
  return between_cells(L, VP_ASK_REACHABLE, NULL);
}

static vp_query read_query(lua_State *L, vpl_arena *arena, vpl_ref *agent) {
  vp_query query = vpl_read_query(arena, ARG_QUERY, ARG_AGENT, VPL_AGENT);
  *agent = vpl_check(L, ARG_AGENT, VPL_AGENT);
  read_start(L, agent, &query);
  return query;
}

static int search_ask(lua_State *L) {
  lua_settop(L, ARG_RESUMABLE);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vpl_handle *path = gives_path(L, ARG_QUERY) ? vpl_new_path(L, ARG_QUERY) : NULL;
  vpl_ref agent;
  vp_query query = read_query(L, &arena, &agent);
  return answer_at_once(L, &agent, &query, path);
}

static int search_create(lua_State *L) {
  lua_settop(L, ARG_QUERY);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vpl_handle *handle = vpl_new(L, VPL_SEARCH);
  vpl_ref agent;
  vp_query query = read_query(L, &arena, &agent);
  vp_search *search = NULL;
  vp_status status = vp_search_create(agent.object, &query, &search);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }
  vpl_adopt(L, handle, &agent, search, SEARCH_BYTES);
  return 1;
}

static int search_run(lua_State *L) {
  vpl_ref search = vpl_check(L, 1, VPL_SEARCH);
  if (search.handle->search_state == VPL_SEARCH_SUBMITTED) {
    vpl_raise(L, "a job is run by its world");
  }
  search.handle->search_state = VPL_SEARCH_STARTED;
  vp_status status = vp_search_outcome(search.object).status;
  if (status == VP_PENDING) {
    status = vp_search_run(search.object);
  }
  return vpl_push_status(L, search.world, status);
}

static int search_submit(lua_State *L) {
  vpl_ref search = vpl_check(L, 1, VPL_SEARCH);
  int32_t priority = (int32_t)vpl_check_integer(L, 2, "priority", INT32_MIN, INT32_MAX);
  uint64_t ticket = (uint64_t)vpl_check_integer(L, 3, "ticket", 1, VPL_MAX_WORK);
  if (search.handle->search_state != VPL_SEARCH_NEW) {
    vpl_raise(L, "only a new search can become a job");
  }
  vp_status status = vp_search_submit(search.object, priority, ticket);
  if (status == VP_OK) {
    search.handle->search_state = VPL_SEARCH_SUBMITTED;
  }
  return vpl_push_status(L, search.world, status);
}

static int search_answer(lua_State *L) {
  vpl_handle *path = gives_path(L, 2) ? vpl_new_path(L, 2) : NULL;
  vpl_ref search = vpl_check(L, 1, VPL_SEARCH);
  answer taken;
  take_answer(L, &search, search.object, path, &taken);
  return push_answer(L, &search, path, &taken);
}

const luaL_Reg vpl_search_functions[] = {
    {"find", search_find}, {"reachable", search_reachable}, {"ask", search_ask},       {"search", search_create},
    {"run", search_run},   {"submit", search_submit},       {"answer", search_answer}, {NULL, NULL}};
