/* The C API without Lua: a world, a way of moving, and a path around a wall.
 * After `make install`:  cc embed.c $(pkg-config --cflags --libs voxelpath) */
#include <stdio.h>
#include <stdlib.h>

#include "voxelpath.h"

/* The core knows no way of moving, so even walking is described as data: an open body on a solid floor. */
static const vp_condition open_cell = {.kind = VP_IF_CELL, .tag = "open"};
static const vp_condition solid_cell = {.kind = VP_IF_CELL, .tag = "solid"};
static const vp_condition standing_parts[] = {
    {.kind = VP_IF_BODY, .operands = &open_cell, .operand_count = 1},
    {.kind = VP_IF_FLOOR, .operands = &solid_cell, .operand_count = 1},
};
static const vp_condition standing = {.kind = VP_IF_ALL, .operands = standing_parts, .operand_count = 2};
static const vp_move_def step_aside = {.by = {1, 0, 0}, .turns = true, .cost = 1};
static const vp_type_def walk = {.name = "walk", .where = &standing, .moves = &step_aside, .move_count = 1};

static void check(vp_world *world, vp_status status) {
  if (status == VP_OK) {
    return;
  }
  (void)fprintf(stderr, "status %d: %s\n", (int)status, status == VP_INVALID ? vp_world_error(world) : "no path");
  vp_world_destroy(world);
  exit(EXIT_FAILURE);
}

int main(void) {
  vp_world *world = vp_world_create(&(vp_world_def){0});
  if (!world) {
    return EXIT_FAILURE;
  }

  vp_material stone;
  check(world, vp_material_define(world, &(vp_material_def){.name = "stone", .flags = VP_SOLID}, &stone));
  check(world, vp_world_fill(world, (vp_box){{0, 0, 0}, {4, 0, 4}}, stone));
  check(world, vp_world_fill(world, (vp_box){{2, 1, 0}, {2, 2, 3}}, stone));

  vp_agent *walker;
  check(world,
        vp_agent_create(world, &(vp_agent_def){.height = 2, .width = 1, .types = &walk, .type_count = 1}, &walker));

  vp_search *search;
  vp_goal goal = {.kind = VP_GOAL_CELL, .pos = {4, 1, 0}};
  check(world, vp_search_create(walker, &(vp_query){.from = {0, 1, 0}, .goals = &goal, .goal_count = 1}, &search));
  check(world, vp_search_run(search));

  vp_path *path = vp_search_take_path(search);
  for (uint32_t i = 0; i < vp_path_length(path); i++) {
    vp_step step = vp_path_step(path, i);
    printf("%d %d %d %s\n", (int)step.pos.x, (int)step.pos.y, (int)step.pos.z, step.action);
  }
  printf("cost %g\n", vp_path_cost(path));

  vp_world_destroy(world); /* and the agent, the search and the path with it */
  return EXIT_SUCCESS;
}
