/* The lifetimes of agents, of the profiles that they share, and of the graph that holds those. The data of the last two
 * is in profile.h.
 *
 * Profiles are interned: an agent is a counted handle on the one profile that has its rules, so a thousand equal agents
 * build each tile once. A profile without users is idle, and the last few of those are kept with their tiles.
 * Everything here runs on the host's thread. */
#ifndef VP_TILE_AGENT_H
#define VP_TILE_AGENT_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

struct vp_agent {
  vp_owned owned;
  uint32_t users; /* the host, and the agent's paths, searches and fields */
  vp_world *world;
  vp_profile *profile;
};

/* ---- The graph ---- */

/* Gives the world its graph, which from then on hears of every change. False without memory. */
bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks);

/* Every user of a profile must be gone. The world need not have a graph. */
void vp_graph_destroy(vp_world *world);

/* ---- Profiles ---- */

/* Brings the profile's traits up to date with the materials. It comes before any other use of a profile by the host. */
vp_status vp_profile_sync(vp_profile *profile);

/* Takes one user away. This may free the profile, or other idle ones. It takes the world's lock. */
void vp_profile_release(vp_profile *profile);

/* With the lock held, if there are workers: frees the idle profiles, except for the `keep` that were used last. */
void vp_drop_idle_profiles(vp_world *world, uint32_t keep);

/* ---- Evaluating an agent's rules without tiles ---- */

/* A cell evaluator with its own view, for one call by the host. It must not be moved while it is open. */
typedef struct {
  vp_cell_eval cell_eval;
  vp_view view;
} vp_eval_session;

/* A session that fails to open needs no closing. */
vp_status vp_eval_session_open(vp_eval_session *session, vp_agent *agent);

/* Gives VP_NEEDS_CHUNKS or VP_NO_MEMORY if the session's answers cannot be relied on, and `status` otherwise. */
vp_status vp_eval_session_close(vp_eval_session *session, vp_status status);

#endif
