#include "rules/cell_read.h"

#include "rules/collision.h"

/* A map reserves the value 0, so `edited` holds each material plus one. FLOODED is above all of those. */
enum { NOT_EDITED = 0, FLOODED = VP_MAX_MATERIALS + 2 };

static uint32_t pack_edited(vp_material material) {
  return material + 1u;
}

static const vp_trait *unpack_edited(const vp_traits *traits, uint32_t value) {
  return value == FLOODED ? vp_liquid_trait(traits, VP_PLAIN_LIQUID) : vp_trait_of(traits, (vp_material)(value - 1));
}

static const vp_trait *after_assumed_edit(const vp_cell_eval *eval, vp_pos cell, const vp_trait *trait) {
  vp_pos offset = vp_sub(cell, eval->assumed.pos);
  vp_edit_kind edit = eval->assumed.edit;
  if (edit == VP_EDIT_PLACE && vp_same(offset, vp_at(0, -1, 0))) {
    return &eval->traits->items[VP_PLACED];
  }
  if (edit == VP_EDIT_PLACE && !eval->rules->placing_digs) {
    return trait;
  }

  const vp_swept *body = &eval->assumed.body;
  if (!vp_trait_is(trait, vp_edit_tag(edit)) || !vp_has_column(body->columns, offset.x, offset.z)) {
    return trait;
  }
  bool shaped = vp_trait_is(trait, VP_TRAIT_SHAPED);
  bool removed = shaped ? vp_strikes_shape(&trait->shape, body, offset) : vp_strikes_cube(body, offset);
  return removed ? &eval->traits->items[VP_AIR] : trait;
}

static const vp_trait *read_unlogged(vp_cell_eval *eval, vp_pos cell) {
  uint32_t edited = eval->edited ? vp_map_value(eval->edited, cell) : NOT_EDITED;
  const vp_trait *trait = edited == NOT_EDITED ? vp_trait_of(eval->traits, vp_view_material(eval->view, cell))
                                               : unpack_edited(eval->traits, edited);
  return eval->assumed.edit == VP_EDIT_NONE ? trait : after_assumed_edit(eval, cell, trait);
}

const vp_trait *vp_eval_cell(vp_cell_eval *eval, vp_pos cell) {
  if (eval->log) {
    vp_log_read(eval->log, cell, VP_WHOLE_CELL);
  }
  return read_unlogged(eval, cell);
}

/* vp_eval_cell(), for a caller that treats alike all cells which lack an aspect. */
static const vp_trait *read_aspect(vp_cell_eval *eval, vp_pos cell, uint8_t aspect) {
  if (!eval->log) {
    return read_unlogged(eval, cell);
  }

  /* An assumed edit leaves air or a placed block. If those lack the aspect too, it makes no difference. */
  const vp_traits *traits = eval->traits;
  const vp_trait *trait = vp_trait_of(traits, vp_view_material(eval->view, cell));
  uint8_t aspects = vp_aspects_of(traits, trait);
  VP_ASSERT(!eval->edited);
  if (eval->assumed.edit != VP_EDIT_NONE) {
    aspects |= vp_aspects_of(traits, &traits->items[eval->assumed.edit == VP_EDIT_PLACE ? VP_PLACED : VP_AIR]);
    aspects |= eval->rules->placing_digs ? vp_aspects_of(traits, &traits->items[VP_AIR]) : 0;
    trait = after_assumed_edit(eval, cell, trait);
  }
  vp_log_read(eval->log, cell, (aspects & aspect) ? VP_WHOLE_CELL : aspect);
  return trait;
}

const vp_trait *vp_eval_cell_for_atom(vp_cell_eval *eval, vp_pos cell, uint32_t atom) {
  return vp_atom_is_rare(atom) ? read_aspect(eval, cell, VP_ASPECT_RARE) : vp_eval_cell(eval, cell);
}

const vp_shape *vp_eval_shape(vp_cell_eval *eval, vp_pos cell) {
  static const vp_shape NO_SHAPE = {0};
  const vp_trait *trait = read_aspect(eval, cell, VP_ASPECT_SHAPED);
  return vp_trait_is(trait, VP_TRAIT_SHAPED) ? &trait->shape : &NO_SHAPE;
}

const vp_zone *vp_eval_zones(vp_cell_eval *eval, vp_pos cell, uint32_t *count) {
  if (eval->log) {
    vp_log_read(eval->log, cell, VP_WHOLE_CELL);
  }
  const vp_view_chunk *chunk = vp_view_chunk_at(eval->view, vp_chunk_of(cell));
  *count = chunk->zone_count;
  return chunk->zone_count ? &eval->view->zones.items[chunk->first_zone] : NULL;
}

/* What fills the rest of a shape's cell. */
static const vp_trait *around_shape(const vp_traits *traits, const vp_trait *shaped) {
  if (!vp_trait_is(shaped, VP_TAG_LIQUID)) {
    return &traits->items[VP_AIR];
  }
  if (vp_trait_is(shaped, VP_TAG_HAZARD)) {
    return vp_liquid_trait(traits, VP_HARMFUL_LIQUID);
  }
  return vp_liquid_trait(traits, shaped->shape.low ? VP_SHALLOW_LIQUID : VP_PLAIN_LIQUID);
}

const vp_trait *vp_eval_swept_cell(vp_cell_eval *eval, vp_pos origin, const vp_swept *swept, vp_pos offset) {
  bool inside = vp_strikes_cube(swept, offset);
  if (!inside && !vp_traits_have_shapes(eval->traits)) {
    return NULL;
  }

  vp_pos cell = vp_add(origin, offset);
  const vp_trait *trait = inside ? vp_eval_cell(eval, cell) : read_aspect(eval, cell, VP_ASPECT_SHAPED);
  if (vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    if (vp_strikes_shape(&trait->shape, swept, offset)) {
      return trait;
    }
    trait = around_shape(eval->traits, trait);
  }
  return inside ? trait : NULL;
}

static bool is_beside_liquid(vp_cell_eval *eval, vp_pos cell) {
  bool found = vp_trait_is(vp_eval_cell(eval, vp_raised(cell, 1)), VP_TAG_LIQUID);
  for (int side = 0; side < VP_SIDES && !found; side++) {
    found = vp_trait_is(vp_eval_cell(eval, vp_add(cell, vp_towards_side(side))), VP_TAG_LIQUID);
  }
  return found;
}

void vp_eval_record_edit(vp_cell_eval *eval, vp_map *edited, vp_edit edit) {
  VP_ASSERT(edit.kind != VP_EDIT_NONE);
  const vp_trait *trait = vp_eval_cell(eval, edit.pos);
  bool places = edit.kind == VP_EDIT_PLACE;
  if (places ? !vp_takes_block(trait, eval->rules->places_wet) : !vp_trait_is(trait, vp_edit_tag(edit.kind))) {
    return;
  }

  uint32_t result = pack_edited(places ? VP_PLACED : VP_AIR);
  if (edit.kind == VP_EDIT_DIG && eval->rules->digs_wet && is_beside_liquid(eval, edit.pos)) {
    result = FLOODED;
  }
  if (!vp_map_put(&eval->view->world->memory, edited, edit.pos, result)) {
    eval->view->failed = true;
  }
}
