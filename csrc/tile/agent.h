#ifndef VP_TILE_AGENT_H
#define VP_TILE_AGENT_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

struct vp_agent {
  vp_owned owned;
  uint32_t users; /* the host, and its paths, searches and fields */
  vp_world *world;
  vp_profile *profile;
};

bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks);

void vp_graph_destroy(vp_world *world);

void vp_profile_release(vp_profile *profile);

/* Frees the kinds that nothing uses, but for the `keep` used last. */
void vp_drop_idle_profiles(vp_world *world, uint32_t keep);

/* Brings its traits up to date with the materials. Comes before any other use of a kind by the host. */
vp_status vp_profile_sync(vp_profile *profile);

/* A cell eval with its own view, for one call by the host. Close gives VP_NEEDS_CHUNKS or VP_NO_MEMORY if what was
 * judged cannot be trusted, and `status` otherwise. */
typedef struct {
  vp_cell_eval cell_eval;
  vp_view view;
} vp_eval_session;

vp_status vp_eval_session_open(vp_eval_session *eval_session, vp_agent *agent);

vp_status vp_eval_session_close(vp_eval_session *eval_session, vp_status status);

#endif
