#ifndef VP_WORLD_MATERIALS_H
#define VP_WORLD_MATERIALS_H

#include "world/world.h"

vp_status vp_check_material(vp_world *world, uint32_t material);

/* materials.c */
bool vp_materials_init(vp_world *world);

void vp_materials_free(vp_world *world);

bool vp_material_has_tag(const vp_material_record *record, uint32_t flags, vp_symbol tag);

#endif
