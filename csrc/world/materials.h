/* The table of materials, which gives the numbers in chunks their meaning. A material keeps its number for the life of
 * the world, and air, void, unloaded and VP_PLACED come first. Only the host's thread uses the table. */
#ifndef VP_WORLD_MATERIALS_H
#define VP_WORLD_MATERIALS_H

#include "world/world.h"

/* Defines the materials that every world starts with. False without memory. */
bool vp_materials_init(vp_world *world);
void vp_materials_free(vp_world *world);

/* Refuses a number that names no material, or VP_PLACED. */
vp_status vp_check_material(vp_world *world, uint32_t material);

/* A material's tags are its flags, "open", its name and its list. `flags` stand in for the record's own, so that an
 * agent's overrides count. */
bool vp_material_has_tag(const vp_material_record *record, uint32_t flags, vp_symbol tag);

#endif
