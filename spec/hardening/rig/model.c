/* What the rig's worlds are made of, and random parts of them. */
#include "rig.h"

const char *const TAGS[16] = {"open",     "solid", "liquid",   "hazard", "climb", "door", "loose", "diggable",
                              "unloaded", "void",  "nameless", "rock",   "dirt",  "soft", "slab",  "air"};

bool box_has(vp_box box, vp_pos pos) {
  return pos.x >= box.min.x && pos.x <= box.max.x && pos.y >= box.min.y && pos.y <= box.max.y && pos.z >= box.min.z &&
         pos.z <= box.max.z;
}

size_t index_in(vp_box box, vp_pos pos) {
  int32_t wide = box.max.x - box.min.x + 1;
  int32_t high = box.max.y - box.min.y + 1;
  int32_t index = pos.x - box.min.x + wide * (pos.y - box.min.y + high * (pos.z - box.min.z));
  return (size_t)index;
}

size_t box_cells(vp_box box) {
  return index_in(box, box.max) + 1;
}

vp_box chunk_around(vp_pos pos) {
  enum { LAST = VP_CHUNK - 1 };
  return (vp_box){{pos.x & ~LAST, pos.y & ~LAST, pos.z & ~LAST}, {pos.x | LAST, pos.y | LAST, pos.z | LAST}};
}

vp_status define_material(vp_world *world, uint32_t material, uint32_t style) {
  static const char *const soft[] = {"soft"};
  static const double slab[] = {-.5, -.5, -.5, .5, 0, .5};
  static const double fence[] = {-.1, -.5, -.1, .1, 1, .1};
  static const double stair[] = {-.5, -.5, -.5, .5, 0, .5, 0, 0, -.5, .5, .5, .5};
  static const double pane[] = {.4, -.5, -.5, .5, .5, .5};
  static const double kerb[] = {-.5, -.5, .4, .5, -.1, .5};
  static const double pod[] = {-.2, -.3, -.5, .2, .3, -.2};
  static const vp_material_def defs[MATERIALS] = {
      [ROCK] = {.name = "rock", .flags = VP_SOLID},
      [DIRT] = {.name = "dirt", .flags = VP_SOLID | VP_DIGGABLE, .dig = 1, .tags = {soft, 1}},
      [WATER] = {.name = "water", .flags = VP_LIQUID},
      [LAVA] = {.name = "lava", .flags = VP_LIQUID | VP_HAZARD},
      [LADDER] = {.name = "ladder", .flags = VP_CLIMB},
      [DOOR] = {.name = "door", .flags = VP_SOLID | VP_DOOR},
      [SAND] = {.name = "sand", .flags = VP_SOLID | VP_LOOSE | VP_DIGGABLE, .dig = 0.5, .cost = 2, .tags = {soft, 1}},
      [ROAD] = {.name = "road", .flags = VP_SOLID, .cost = 0.5},
      [SLAB] = {.name = "slab", .flags = VP_SOLID, .boxes = slab, .box_count = 1},
      [STAIR] = {.name = "stair", .flags = VP_SOLID, .boxes = stair, .box_count = 2},
      [FENCE] = {.name = "fence", .flags = VP_SOLID, .boxes = fence, .box_count = 1},
      [PANE] = {.name = "pane", .flags = VP_SOLID, .boxes = pane, .box_count = 1},
      [KERB] = {.name = "kerb", .flags = VP_SOLID, .boxes = kerb, .box_count = 1},
      [POD] = {.name = "pod", .flags = VP_SOLID, .boxes = pod, .box_count = 1},
      [WET_SLAB] = {.name = "wet_slab", .flags = VP_SOLID | VP_LIQUID, .boxes = slab, .box_count = 1}};
  vp_material_def def = defs[style ? style : material];
  vp_material number;
  def.name = defs[material].name;
  TRY(vp_material_define(world, &def, &number));
  EXPECT(number == material, "%s is material %u", def.name, number);
  return VP_OK;
}

vp_status add_feature(vp_world *world, int kind, feature added) {
  static const char *const dig[] = {"dig"};
  static const char *const some[] = {"swim", "dig"};
  static const vp_zone_def zones[] = {{.cost = 4},
                                      {.name = "lane", .cost = 0.25},
                                      {.forbid_all = true},
                                      {.name = "claim", .forbid = {dig, 1}},
                                      {.forbid_all = true, .applies_to = {some, 2}},
                                      {.cost = 0.5, .applies_to = {some, 1}}};
  static const vp_link_def links[] = {{.cost = 1},
                                      {.name = "lift", .action = "ride", .cost = 7, .both_ways = true},
                                      {.cost = 0.5, .both_ways = true},
                                      {.needs = {dig, 1}}};
  static const vp_material materials[] = {ROCK, SLAB, WATER, VP_AIR};
  vp_zone_def zone = zones[added.style];
  vp_link_def link = links[added.style % COUNT(links)];
  vp_id id;
  zone.box = added.box;
  link.from = added.box.min;
  link.to = added.box.max;
  if (kind == ZONE) {
    return vp_zone_add(world, &zone, &id);
  }
  if (kind == LINK) {
    return vp_link_add(world, &link, &id);
  }
  return vp_obstacle_add(world, &(vp_obstacle_def){added.box, materials[added.style], "cart"}, &id);
}

vp_material roll_material(const rig *rig, random_source *dice) {
  static const vp_material materials[] = {VP_AIR, VP_AIR, VP_AIR, VP_AIR, VP_AIR, ROCK, ROCK,    DIRT,       DIRT,
                                          DIRT,   WATER,  LAVA,   LADDER, SAND,   ROAD, VP_VOID, VP_UNKNOWN, DOOR,
                                          SLAB,   STAIR,  FENCE,  PANE,   KERB,   POD,  WET_SLAB};
  enum { SHAPED = 8 }; /* the last so many */
  uint32_t count = has_shapes(rig) ? COUNT(materials) : COUNT(materials) - SHAPED;
  return materials[roll(dice, count)];
}

/* From 0 to 2, and the same throughout a terrace. */
static uint64_t terrace_height(uint64_t seed, uint64_t terrace_x, uint64_t terrace_z) {
  return scrambled(seed ^ (terrace_x << 20) ^ (terrace_z << 40)) % 3;
}

static vp_material layer_at(uint64_t y, uint64_t top) {
  if (y <= top) {
    return y == 0 ? ROCK : DIRT;
  }
  return y <= 1 ? WATER : VP_AIR;
}

/* Terraces with ponds. Things of every material are strewn over them. */
void generate_terrain(rig *rig) {
  uint64_t seed = rig->options.terrain;
  EACH_CELL(pos, rig->box) {
    uint64_t x = (uint64_t)(pos.x - rig->box.min.x);
    uint64_t z = (uint64_t)(pos.z - rig->box.min.z);
    uint64_t y = (uint64_t)(pos.y - rig->box.min.y);
    uint64_t top = terrace_height(seed, x / 7, z / 6) + terrace_height(~seed, x / 3, z / 4);
    vp_material material = layer_at(y, top);
    random_source dice = {.state = seed ^ (x << 16) ^ (z << 32)};
    if (y == top + 1 && one_in(&dice, 10)) {
      material = roll_material(rig, &dice);
    }
    rig->cells[index_in(rig->box, pos)] = material;
    rig->generated[index_in(rig->box, pos)] = material;
  }
}

static int32_t roll_axis(random_source *dice, int32_t centre, int32_t reach, int32_t low, int32_t high) {
  int32_t min = centre - reach < low ? low : centre - reach;
  int32_t max = centre + reach > high ? high : centre + reach;
  return roll_between(dice, min, max);
}

vp_pos roll_near(const rig *rig, random_source *dice, vp_pos centre, int32_t reach) {
  centre.x = roll_axis(dice, centre.x, reach, rig->box.min.x, rig->box.max.x);
  centre.y = roll_axis(dice, centre.y, reach, rig->box.min.y, rig->box.max.y);
  centre.z = roll_axis(dice, centre.z, reach, rig->box.min.z, rig->box.max.z);
  return centre;
}

vp_pos roll_cell_near(const rig *rig, random_source *dice, vp_pos centre, int32_t reach) {
  vp_pos pos = roll_near(rig, dice, centre, reach);
  if (one_in(dice, 8)) {
    return pos;
  }
  /* The generated ground, so that an act which is played again chooses the same cells. */
  pos.y = rig->box.min.y;
  while (pos.y < rig->box.max.y && rig->generated[index_in(rig->box, pos)] != VP_AIR) {
    pos.y++;
  }
  return pos;
}

vp_pos roll_cell(const rig *rig, random_source *dice) {
  return roll_cell_near(rig, dice, rig->focus, 10);
}

vp_box roll_box(const rig *rig, random_source *dice, int32_t reach) {
  vp_pos a = roll_cell(rig, dice);
  vp_pos b = roll_near(rig, dice, a, reach);
  return (vp_box){{a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z},
                  {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z}};
}
