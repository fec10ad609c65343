#include "world/materials.h"

#include <string.h>

#include "base/status.h"
#include "base/units.h"

enum { ALL_FLAGS = VP_SOLID | VP_LIQUID | VP_HAZARD | VP_CLIMB | VP_DOOR | VP_LOOSE | VP_DIGGABLE };

/* Fibonacci hashing. */
static uint32_t hash_of(vp_symbol name) {
  return name * 0x9E3779B1u;
}

static void free_record(vp_world *world, vp_material_record *record) {
  if (!record) {
    return;
  }
  vp_free(&world->memory, (void *)record->def.tags.names);
  vp_free(&world->memory, (void *)record->def.boxes);
  vp_free(&world->memory, record);
}

/* Fills a record that is all zero with copies. False without memory, and then it may hold some of them. */
static bool fill_record(vp_world *world, vp_material_record *record, const vp_material_def *def) {
  vp_memory *memory = &world->memory;
  record->name = vp_intern(memory, &world->symbols, def->name);
  if (record->name == VP_NO_SYMBOL) {
    return false;
  }
  if (!vp_intern_list(memory, &world->symbols, def->tags, &record->tags)) {
    return false;
  }

  record->def = *def;
  record->def.name = vp_symbol_name(&world->symbols, record->name);
  record->def.tags.names = vp_list_names(memory, &world->symbols, record->tags);
  record->def.boxes = vp_alloc_copy(memory, def->boxes, sizeof(double) * VP_BOX_COORDINATES * def->box_count);
  if (!(def->flags & VP_DIGGABLE)) {
    record->def.dig = 0;
  }
  record->shape = vp_shape_of(def->boxes, def->box_count);
  return record->def.tags.names && record->def.boxes;
}

/* NULL without memory. */
static vp_material_record *make_record(vp_world *world, const vp_material_def *def) {
  vp_material_record *record = vp_alloc_zero(&world->memory, sizeof *record);
  if (record && !fill_record(world, record, def)) {
    free_record(world, record);
    return NULL;
  }
  return record;
}

/* Gives the record the next number. False without memory, and then the table is as it was. */
static bool add_record(vp_world *world, vp_material_record *record) {
  uint32_t material = world->materials.count;
  if (!VP_RESERVE(&world->memory, world->materials, (size_t)material + 1)) {
    return false;
  }
  bool named = record->def.name[0] != '\0';
  if (named && !vp_index_add(&world->memory, &world->material_index, hash_of(record->name), material)) {
    return false;
  }

  world->materials.items[material] = record;
  world->materials.count++;
  return true;
}

static vp_status append(vp_world *world, const vp_material_def *def) {
  vp_material_record *record = make_record(world, def);
  if (!record) {
    return VP_NO_MEMORY;
  }
  if (!add_record(world, record)) {
    free_record(world, record);
    return VP_NO_MEMORY;
  }
  return VP_OK;
}

/* Whether no agent could tell them apart. Equal lists of tags are interned at one address. */
static bool same_record(const vp_material_record *a, const vp_material_record *b) {
  bool same_numbers = a->def.flags == b->def.flags && a->def.dig == b->def.dig && a->def.cost == b->def.cost;
  size_t box_bytes = sizeof(double) * VP_BOX_COORDINATES * a->def.box_count;
  bool same_boxes = a->def.box_count == b->def.box_count && memcmp(a->def.boxes, b->def.boxes, box_bytes) == 0;
  return same_numbers && a->tags.items == b->tags.items && same_boxes;
}

static vp_status replace(vp_world *world, vp_material material, const vp_material_def *def) {
  vp_material_record *record = make_record(world, def);
  if (!record) {
    return VP_NO_MEMORY;
  }

  vp_material_record *old = world->materials.items[material];
  world->materials.items[material] = record;
  if (!same_record(old, record)) {
    vp_lock(world);
    world->redefinitions++;
    vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_ALL});
    vp_unlock(world);
  }
  free_record(world, old);
  return VP_OK;
}

static vp_status check_def(vp_world *world, const vp_material_def *def) {
  if (!vp_name_valid(def->name)) {
    return vp_refuse(world, "a material's name must have 1 to %d bytes", VP_MAX_NAME);
  }
  if (def->flags & ~(uint32_t)ALL_FLAGS) {
    return vp_refuse(world, "a material has unknown flags");
  }
  if (!vp_between(def->cost, 0, VP_MAX_COST) || !vp_between(def->dig, 0, VP_MAX_COST)) {
    return vp_refuse(world, "a material's cost and dig must be from 0 to the limit of %d", VP_MAX_COST);
  }
  if (!vp_names_valid(def->tags)) {
    return vp_refuse(world, "a material's tags are limited to %d names of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }
  if (def->box_count > VP_MAX_BOXES || (def->box_count && !def->boxes)) {
    return vp_refuse(world, "a material's boxes are limited to %d", VP_MAX_BOXES);
  }
  for (uint32_t i = 0; i < VP_BOX_COORDINATES * def->box_count; i++) {
    if (!vp_between(def->boxes[i], -2, 2)) {
      return vp_refuse(world, "a material's boxes must lie within 2 cells of its centre");
    }
  }
  return VP_OK;
}

vp_status vp_material_define(vp_world *world, const vp_material_def *def, vp_material *material) {
  VP_TRY(check_def(world, def));
  if (vp_material_find(world, def->name, material) == VP_OK) {
    if (*material == VP_VOID || *material == VP_UNKNOWN) {
      return vp_refuse(world, "material '%s' cannot be redefined", def->name);
    }
    if (*material == VP_AIR && (def->flags & VP_SOLID)) {
      return vp_refuse(world, "material 'air' cannot be solid");
    }
    return replace(world, *material, def);
  }

  if (world->materials.count >= VP_MAX_MATERIALS) {
    return vp_refuse(world, "the limit of %d materials is reached", VP_MAX_MATERIALS);
  }
  *material = (vp_material)world->materials.count;
  return append(world, def);
}

vp_status vp_material_find(const vp_world *world, const char *name, vp_material *material) {
  vp_symbol symbol = vp_symbol_find(&world->symbols, name);
  VP_CANDIDATES (candidate, &world->material_index, hash_of(symbol)) {
    if (world->materials.items[candidate]->name == symbol) {
      *material = (vp_material)candidate;
      return VP_OK;
    }
  }
  return VP_NOT_FOUND;
}

uint32_t vp_material_count(const vp_world *world) {
  return world->materials.count;
}

const vp_material_def *vp_material_get(const vp_world *world, uint32_t material) {
  if (material >= world->materials.count || material == VP_PLACED) {
    return NULL;
  }
  return &world->materials.items[material]->def;
}

bool vp_material_has_tag(const vp_material_record *record, uint32_t flags, vp_symbol tag) {
  /* The first tags are numbered as the flags' bits are. */
  if (tag < VP_TAG_OPEN) {
    return flags >> tag & 1;
  }
  if (tag == VP_TAG_OPEN) {
    bool filled = flags & (VP_SOLID | VP_LIQUID | VP_HAZARD);
    return !filled && record->name != VP_TAG_VOID && record->name != VP_TAG_UNLOADED;
  }
  if (tag == record->name) {
    return true;
  }
  return tag >= VP_STANDARD_TAGS && vp_list_has(record->tags, tag);
}

bool vp_materials_init(vp_world *world) {
  static const vp_material_def BUILT_IN[VP_FIRST_HOST_MATERIAL] = {
      [VP_AIR] = {.name = "air"},
      [VP_VOID] = {.name = "void"},
      [VP_UNKNOWN] = {.name = "unloaded"},
      [VP_PLACED] = {.name = "", .flags = VP_SOLID},
  };
  VP_ASSERT(world->materials.count == 0);
  for (size_t i = 0; i < VP_FIRST_HOST_MATERIAL; i++) {
    if (append(world, &BUILT_IN[i]) != VP_OK) {
      return false;
    }
  }
  return true;
}

void vp_materials_free(vp_world *world) {
  for (uint32_t i = 0; i < world->materials.count; i++) {
    free_record(world, world->materials.items[i]);
  }
  VP_DISCARD(&world->memory, world->materials);
  vp_index_free(&world->memory, &world->material_index);
}

vp_status vp_check_material(vp_world *world, uint32_t material) {
  if (!vp_material_get(world, material)) {
    return vp_refuse(world, "there is no material number %u", material);
  }
  return VP_OK;
}
