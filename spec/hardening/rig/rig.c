/* The live world: made from the model, audited and destroyed. */
#include "rig.h"

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
  rig *rig = context;
  if (new_size && !rig->spared && rig->options.denies && rig->options.denies(rig)) {
    rig->starved = true;
    return NULL;
  }
  rig->bytes_held += new_size - old_size;
  if (new_size) {
    return realloc(block, new_size);
  }
  free(block);
  return NULL;
}

vp_world *make_live_world(rig *rig) {
  vp_world_def def = rig->options.world;
  def.allocate = allocate;
  def.allocator_context = rig;
  return vp_world_create(&def);
}

vp_status make_agent(site *site, uint32_t index) {
  if (site->agents[index]) {
    return VP_OK;
  }
  return vp_agent_create(site->world, site->rig->agent_defs[index], &site->agents[index]);
}

void populate(site *site, bool loads) {
  rig *rig = site->rig;
  for (uint32_t material = ROCK; material < MATERIALS; material++) {
    MUST(define_material(site->world, material, rig->material_styles[material]));
  }
  if (!loads) {
    MUST(vp_world_set_background(site->world, VP_VOID));
    MUST(vp_world_set_area(site->world, rig->box, rig->cells));
  }
  for (int kind = ZONE; kind <= OBSTACLE; kind++) {
    for (uint32_t i = 0; i < rig->feature_counts[kind]; i++) {
      MUST(add_feature(site->world, kind, rig->features[kind][i]));
    }
  }
}

static size_t store_size(const rig *rig) {
  vp_pos size = rig->options.size;
  return ((size_t)size.x / VP_CHUNK + 2) * ((size_t)size.y / VP_CHUNK + 2) * ((size_t)size.z / VP_CHUNK + 2);
}

void rig_open(rig *rig, rig_options options) {
  vp_pos min = options.corner;
  vp_pos size = options.size;
  *rig = (struct rig){.options = options, .live.rig = rig, .spared = true, .version = 1};
  rig->box = (vp_box){min, {min.x + size.x - 1, min.y + size.y - 1, min.z + size.z - 1}};
  rig->focus = (vp_pos){min.x + size.x / 2, min.y, min.z + size.z / 2};

  rig->cells = calloc(box_cells(rig->box), sizeof *rig->cells);
  rig->generated = calloc(box_cells(rig->box), sizeof *rig->generated);
  rig->store = calloc(store_size(rig), sizeof *rig->store);
  generate_terrain(rig);
  for (uint32_t i = 0; i < AGENTS; i++) {
    rig->agent_defs[i] = stock_agent((options.terrain / 2 + i) % AGENT_DEFS);
  }

  rig->live.world = make_live_world(rig);
  populate(&rig->live, options.world.loads);
  rig->spared = false;
}

void replace_live_site(rig *rig, site next) {
  vp_world_destroy(rig->live.world);
  rig->live = next;
  rig->pin = 0;
  memset(rig->paths, 0, sizeof rig->paths);
  memset(rig->jobs, 0, sizeof rig->jobs);
  memset(rig->fields, 0, sizeof rig->fields);
  memset(rig->members, 0, sizeof rig->members);
  rig->crowd = NULL;
}

void rig_close(rig *rig) {
  vp_world_destroy(rig->live.world);
  fresh_close(rig);
  EXPECT(rig->bytes_held == 0, "%zu bytes have leaked", (size_t)rig->bytes_held);
  for (size_t i = 0; i < store_size(rig); i++) {
    free(rig->store[i].bytes);
  }
  free(rig->store);
  free(rig->cells);
  free(rig->generated);
}

bool sampled(const rig *rig) {
  return scrambled(rig->counts.acts) % rig->options.sampling == 0;
}

void audit_cells(rig *rig) {
  vp_material *cells = calloc(box_cells(rig->box), sizeof *cells);
  MUST(SERVED(&rig->live, vp_world_get_area(rig->live.world, rig->box, cells)));
  EACH_CELL(pos, rig->box) {
    size_t i = index_in(rig->box, pos);
    if (cells[i] == rig->cells[i]) {
      continue;
    }
    bool awaits_load = rig->options.world.loads && !vp_chunk_known(rig->live.world, pos);
    EXPECT(awaits_load && rig->cells[i] == rig->generated[i], "cell %d %d %d holds %u, not %u", pos.x, pos.y, pos.z,
           cells[i], rig->cells[i]);
  }
  free(cells);
}
