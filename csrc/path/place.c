#include "path/place.h"

#include "base/status.h"
#include "tile/agent.h"

static const vp_type *first_type_at(vp_cell_eval *eval, vp_pos pos) {
  for (uint32_t i = 0; i < eval->rules->types.count; i++) {
    const vp_type *type = &eval->rules->types.items[i];
    if (type->where != VP_NO_RULE && type->edit == VP_EDIT_NONE && vp_eval_type(eval, i, pos) == VP_YES) {
      return type;
    }
  }
  return NULL;
}

static bool is_on_hazard(vp_cell_eval *eval, vp_pos pos) {
  const vp_trait *below = vp_eval_cell(eval, vp_raised(pos, -1));
  return vp_trait_is(vp_eval_cell(eval, pos), VP_TAG_HAZARD) ||
         (vp_trait_is(below, VP_TAG_HAZARD) && vp_trait_is(below, VP_TAG_SOLID));
}

vp_status vp_place_at(vp_agent *agent, vp_pos pos, const char **type, double *height) {
  VP_TRY(vp_check_pos(agent->world, pos));
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, agent));
  const vp_type *found = first_type_at(&session.cell_eval, pos);
  if (found) {
    *type = vp_symbol_name(&agent->world->symbols, found->name);
    *height = pos.y - 0.5 + (double)vp_eval_feet(&session.cell_eval, pos) / VP_SIXTEENTHS;
  }
  vp_status status = found ? VP_OK : VP_NOT_FOUND;
  if (!found && is_on_hazard(&session.cell_eval, pos)) {
    status = VP_BAD_START;
  }
  return vp_eval_session_close(&session, status);
}
