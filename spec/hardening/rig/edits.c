/* Acts that change the live world, and then the model. */
#include "rig.h"

static vp_status changed(rig *rig) {
  rig->version++;
  return VP_OK;
}

vp_status put_cell(rig *rig, vp_pos pos, vp_material material) {
  vp_material read;
  TRY(SERVED(&rig->live, vp_world_set(rig->live.world, pos, material)));
  rig->cells[index_in(rig->box, pos)] = material;
  MUST(vp_world_get(rig->live.world, pos, &read));
  EXPECT(read == material, "set %u and got %u", material, read);
  return changed(rig);
}

vp_status set_cell(rig *rig, random_source *dice) {
  vp_pos pos = roll_cell(rig, dice);
  /* Most edits put the terrain back, or a long run would end in noise. */
  vp_material material = one_in(dice, 8) ? roll_material(rig, dice) : rig->generated[index_in(rig->box, pos)];
  return put_cell(rig, pos, material);
}

vp_status fill_box(rig *rig, random_source *dice) {
  vp_box box = roll_box(rig, dice, one_in(dice, 8) ? 12 : 3);
  vp_material material = roll_material(rig, dice);
  TRY(SERVED(&rig->live, vp_world_fill(rig->live.world, box, material)));
  EACH_CELL(pos, box) {
    rig->cells[index_in(rig->box, pos)] = material;
  }
  return changed(rig);
}

vp_status set_area(rig *rig, random_source *dice) {
  vp_box box = roll_box(rig, dice, 15);
  uint8_t bytes[VP_CHUNK * VP_CHUNK * VP_CHUNK];
  int32_t palette[256];
  for (int i = 0; i < 256; i++) {
    palette[i] = i < MATERIALS ? i : -1;
  }
  EACH_CELL(pos, box) {
    bytes[index_in(box, pos)] = (uint8_t)rig->generated[index_in(rig->box, pos)];
  }
  TRY(SERVED(&rig->live, vp_world_set_bytes(rig->live.world, box, bytes, palette)));
  EACH_CELL(pos, box) {
    rig->cells[index_in(rig->box, pos)] = bytes[index_in(box, pos)];
  }
  return changed(rig);
}

vp_status unload_box(rig *rig, random_source *dice) {
  vp_box box = chunk_around(roll_cell(rig, dice));
  TRY(vp_world_unload(rig->live.world, box));
  EACH_CELL(pos, box) {
    size_t i = index_in(rig->box, pos);
    if (box_has(rig->box, pos)) {
      rig->cells[i] = rig->options.world.loads ? rig->generated[i] : VP_VOID;
    }
  }
  return changed(rig);
}

vp_status redefine_material(rig *rig, random_source *dice) {
  uint32_t material = (uint32_t)roll_between(dice, LAVA, MATERIALS - 1);
  int32_t last_style = has_shapes(rig) ? MATERIALS - 1 : LADDER;
  uint32_t style = one_in(dice, 2) ? (uint32_t)roll_between(dice, ROCK, last_style) : 0;
  TRY(define_material(rig->live.world, material, style));
  rig->material_styles[material] = style;
  return changed(rig);
}

vp_status redefine_agent(rig *rig, random_source *dice) {
  uint32_t agent = roll(dice, AGENTS);
  const vp_agent_def *def = stock_agent(roll(dice, AGENT_DEFS));
  TRY(make_agent(&rig->live, agent));
  TRY(vp_agent_redefine(rig->live.agents[agent], def));
  rig->agent_defs[agent] = def;
  return changed(rig);
}

static void remove_feature(vp_world *world, int kind, uint32_t index) {
  vp_id id = 0;
  if (kind == ZONE) {
    vp_zone_at(world, index, &id);
    MUST(vp_zone_remove(world, id));
  }
  if (kind == LINK) {
    vp_link_at(world, index, &id);
    MUST(vp_link_remove(world, id));
  }
  if (kind == OBSTACLE) {
    vp_obstacle_at(world, index, &id);
    MUST(vp_obstacle_remove(world, id));
  }
}

vp_status change_feature(rig *rig, random_source *dice) {
  int kind = (int)roll(dice, FEATURE_KINDS);
  uint32_t index = roll(dice, FEATURES);
  uint32_t *count = &rig->feature_counts[kind];
  feature *list = rig->features[kind];
  feature next = {.box = roll_box(rig, dice, 5)};
  next.style = roll(dice, kind == ZONE ? 6 : 4);
  if (kind == OBSTACLE && next.style == 1 && !has_shapes(rig)) {
    next.style = 0;
  }
  if (kind == LINK) {
    next.box.min = roll_cell(rig, dice);
    next.box.max = roll_cell(rig, dice);
  }

  if (index >= *count) {
    TRY(add_feature(rig->live.world, kind, next));
    list[*count] = next;
    (*count)++;
  } else if (kind == OBSTACLE && next.style) {
    vp_id id = 0;
    vp_obstacle_at(rig->live.world, index, &id);
    TRY(vp_obstacle_move(rig->live.world, id, next.box));
    list[index].box = next.box;
  } else if (kind == ZONE && next.style % 2) {
    vp_id id = 0;
    vp_zone_at(rig->live.world, index, &id);
    TRY(vp_zone_move(rig->live.world, id, next.box));
    list[index].box = next.box;
  } else {
    remove_feature(rig->live.world, kind, index);
    (*count)--;
    memmove(list + index, list + index + 1, (*count - index) * sizeof *list);
  }
  return changed(rig);
}

/* A pin changes no cell. host.c checks that it holds. */
vp_status change_pin(rig *rig, random_source *dice) {
  vp_box box = roll_box(rig, dice, 12);
  vp_world *world = rig->live.world;
  if (rig->pin && one_in(dice, 2)) {
    MUST(vp_pin_remove(world, rig->pin));
    rig->pin = 0;
    return VP_OK;
  }
  TRY(SERVED(&rig->live, rig->pin ? vp_pin_move(world, rig->pin, box) : vp_pin_add(world, box, &rig->pin)));
  rig->pinned = box;
  return VP_OK;
}

static vp_status open_save(site *next, blob saved) {
  size_t progress = 0;
  next->world = make_live_world(next->rig);
  vp_status status = next->world ? VP_PENDING : VP_NO_MEMORY;
  while (status == VP_PENDING) {
    status = vp_deserialize(next->world, (vp_bytes){saved.bytes, saved.size}, &progress);
  }
  return status;
}

/* Goes on in a world that is opened from this one's save. */
vp_status reopen(rig *rig, random_source *dice) {
  (void)dice;
  site next = {.rig = rig};
  blob saved;
  vp_status status = save(&rig->live, &saved);
  if (status == VP_OK) {
    status = open_save(&next, saved);
  }
  free(saved.bytes);
  if (status == VP_OK) {
    replace_live_site(rig, next);
  } else {
    vp_world_destroy(next.world);
  }
  return status;
}
