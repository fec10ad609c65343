/* Regions that can all reach each other form a component. Components are joined one way only, and there are few of them
 * below any one, so the components that a start can reach are marked once and kept for the next question. */
#include "hierarchy/reach_index.h"

#include <stdlib.h>

#include "base/components.h"
#include "base/platform.h"
#include "tile/regions.h"

enum { DEBT_PER_TILE = 16 };

typedef VP_ARRAY(uint32_t) numbers;

static const uint32_t NO_ROWS[VP_CHUNK_ROWS];

/* A tile, with what a look-up reads of it. */
typedef struct {
  const uint32_t *rows;
  const vp_membership *of_node;
  vp_tile *tile;
  vp_pos chunk;
  uint32_t first; /* the number of its first region */
} page;

/* The first pages stand for every chunk that is not in the reach index, and for every one that is surely empty. */
enum { OFF_REACH_INDEX, BLANK_PAGE, FIRST_PAGE };

typedef struct vp_reach_index {
  vp_map page_numbers;
  VP_ARRAY(page) pages;
  uint32_t *component_of;    /* of each region */
  uint32_t *first, *targets; /* the links between components */
  uint32_t *marks, *queue;
  bool *open;           /* of each component: something leads off the reach index, or is in doubt */
  uint32_t marked_from; /* the marks that equal this, a component + 1, are what it reaches */
  uint32_t mark;
  bool marked_open;
} vp_reach_index;

/* Where a link ends. */
typedef struct {
  const page *page;
  uint32_t cell, node;
} landing;

typedef struct {
  vp_build_context context;
  vp_memory *memory;
  vp_reach_index *reach_index;
  uint32_t region_count;
  numbers first, targets;
  VP_ARRAY(landing) landings;
  bool *open;
} reach_index_builder;

void vp_reach_index_drop(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  vp_reach_index *reach_index = profile->reach_index;
  profile->rebuild_credit = 0;
  if (!reach_index) {
    return;
  }
  vp_map_free(memory, &reach_index->page_numbers);
  VP_DISCARD(memory, reach_index->pages);
  void *parts[] = {reach_index->component_of, reach_index->first, reach_index->targets, reach_index->marks,
                   reach_index->queue,        reach_index->open,  reach_index};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    vp_free(memory, parts[i]);
  }
  profile->reach_index = NULL;
}

static int in_chunk_order(const void *first, const void *second) {
  vp_pos a = ((const page *)first)->chunk;
  vp_pos b = ((const page *)second)->chunk;
  return a.z != b.z ? a.z - b.z : a.y != b.y ? a.y - b.y : a.x - b.x;
}

/* The pages borrow the cache's tiles: only the host's thread takes one out of the cache, and then drops the reach
 * index. */
static bool list_pages(reach_index_builder *b) {
  vp_profile *profile = b->context.profile;
  vp_reach_index *reach_index = b->reach_index;
  uint32_t cursor = 0;
  bool listed = true;
  while (listed && reach_index->pages.count < FIRST_PAGE) {
    listed = VP_PUSH(b->memory, reach_index->pages, (page){.rows = NO_ROWS});
  }
  vp_lock(profile->world);
  listed = listed && vp_map_reserve(b->memory, &reach_index->page_numbers, profile->tiles[0].count);
  for (vp_cached *cached; listed && (cached = vp_map_next(&profile->tiles[0], &cursor));) {
    if (cached->entry.value != VP_CACHED_VALID) {
      continue;
    }
    listed = cached->tile == profile->empty
                 ? vp_map_add(b->memory, &reach_index->page_numbers, cached->entry.key, BLANK_PAGE) != NULL
                 : VP_PUSH(b->memory, reach_index->pages, (page){.tile = cached->tile, .chunk = cached->entry.key});
  }
  vp_unlock(profile->world);
  return listed;
}

/* In order, so that a page's neighbours are still in the processor's cache when its links are followed. */
static bool number_pages(reach_index_builder *b) {
  vp_reach_index *reach_index = b->reach_index;
  qsort(reach_index->pages.items + FIRST_PAGE, reach_index->pages.count - FIRST_PAGE, sizeof(page), in_chunk_order);
  for (uint32_t number = FIRST_PAGE; number < reach_index->pages.count; number++) {
    page *own = &reach_index->pages.items[number];
    vp_regions *regions = vp_regions_of(&b->context, own->tile);
    if (!regions || !vp_map_add(b->memory, &reach_index->page_numbers, own->chunk, number)) {
      return false;
    }
    own->rows = own->tile->rows ? own->tile->rows : NO_ROWS;
    own->of_node = regions->of_node;
    own->first = b->region_count;
    b->region_count += regions->count;
  }
  return true;
}

static const page *page_of(const vp_reach_index *reach_index, vp_pos chunk) {
  return &reach_index->pages.items[vp_map_value(&reach_index->page_numbers, chunk)];
}

static landing landing_at(const vp_reach_index *reach_index, vp_pos pos) {
  const page *own = page_of(reach_index, vp_chunk_of(pos));
  return (landing){own, vp_index_of(pos), vp_node_in_rows(own->rows, vp_index_of(pos))};
}

static uint32_t region_of(landing at) {
  return at.page->first + at.page->of_node[at.node].region;
}

/* Each stage starts fetching, for all of a page's links, what the next one reads. */
static void find_edge_ends(const vp_reach_index *reach_index, const page *own, const vp_short_pos *targets,
                           uint32_t count, landing *landings) {
  const page *near[27] = {0};
  for (uint32_t i = 0; i < count; i++) {
    vp_pos to = vp_pos_of_short(targets[i]);
    vp_pos chunk = vp_chunk_of(to);
    uint32_t x = (uint32_t)chunk.x + 1;
    uint32_t y = (uint32_t)chunk.y + 1;
    uint32_t z = (uint32_t)chunk.z + 1;
    const page *far = NULL;
    const page **known = x < 3 && y < 3 && z < 3 ? &near[x + 3 * y + 9 * z] : &far;
    if (!*known) {
      *known = page_of(reach_index, vp_add(own->chunk, chunk));
    }
    landings[i] = (landing){*known, vp_index_of(to), 0};
    VP_PREFETCH((*known)->rows + landings[i].cell / 16);
  }
  for (landing *at = landings; at < landings + count; at++) {
    at->node = vp_node_in_rows(at->page->rows, at->cell);
    if (at->node != VP_NO_NODE) {
      VP_PREFETCH(at->page->of_node + at->node);
    }
  }
}

/* There must be room for it. Most links lead where the one before did. */
static void add_link(reach_index_builder *b, uint32_t from, landing at, uint32_t *last) {
  if (at.node == VP_NO_NODE) {
    b->open[from] |= at.page->tile ? at.page->tile->unknown_chunk_count != 0
                                   : at.page == &b->reach_index->pages.items[OFF_REACH_INDEX];
    return;
  }
  uint32_t target = b->targets.items[b->targets.count] = region_of(at);
  b->targets.count += target != *last;
  *last = target;
}

static void add_links(reach_index_builder *b, const page *own, uint32_t region, uint32_t *last) {
  for (const vp_off_grid_link *link = own->tile->links; link < own->tile->links + own->tile->link_count; link++) {
    if (own->of_node[link->node].region != region) {
      continue;
    }
    landing at = landing_at(b->reach_index, link->far);
    if (at.node == VP_NO_NODE || vp_node_stays(&b->context.profile->rules, at.page->tile, at.node)) {
      add_link(b, own->first + region, at, last);
    }
  }
}

static bool link_page(reach_index_builder *b, const page *own) {
  const vp_tile *tile = own->tile;
  const vp_regions *regions = vp_known_regions(own->tile);
  const uint32_t *first = regions->edges.first;
  const uint32_t count = first[regions->count];
  if (!VP_RESERVE(b->memory, b->landings, (size_t)count + 1) ||
      !VP_RESERVE(b->memory, b->targets, (size_t)b->targets.count + count + tile->link_count)) {
    return false;
  }
  find_edge_ends(b->reach_index, own, regions->edges.targets, count, b->landings.items);
  for (uint32_t index = 0; index < regions->count; index++) {
    uint32_t from = own->first + index;
    uint32_t last = from;
    b->first.items[from] = b->targets.count;
    /* A declined chunk may yet change any of its regions. */
    b->open[from] = regions->list[index].unknown || (tile->unknown_chunk_count && b->context.profile->world->loads);
    for (uint32_t i = first[index]; i < first[index + 1]; i++) {
      add_link(b, from, b->landings.items[i], &last);
    }
    if (regions->list[index].has_links) {
      add_links(b, own, index, &last);
    }
  }
  return true;
}

static void prefetch_links(const page *own) {
  const vp_regions *regions = vp_known_regions(own->tile);
  VP_PREFETCH(regions->edges.first);
  for (size_t line = 0; line < 4; line++) {
    VP_PREFETCH((const char *)regions->list + 64 * line);
    VP_PREFETCH((const char *)regions->edges.targets + 64 * line);
  }
}

static bool link_regions(reach_index_builder *b) {
  const vp_reach_index *reach_index = b->reach_index;
  b->open = vp_alloc(b->memory, b->region_count);
  if (!b->open || !VP_RESERVE(b->memory, b->first, (size_t)b->region_count + 1)) {
    return false;
  }
  for (uint32_t number = FIRST_PAGE; number < reach_index->pages.count; number++) {
    if (number + 1 < reach_index->pages.count) {
      prefetch_links(&reach_index->pages.items[number + 1]);
    }
    if (!link_page(b, &reach_index->pages.items[number])) {
      return false;
    }
  }
  b->first.items[b->region_count] = b->targets.count;
  return true;
}

/* Counts the links between components or, once their room is known, writes them. */
static void join_components(const reach_index_builder *b, bool writing) {
  vp_reach_index *reach_index = b->reach_index;
  for (uint32_t region = 0; region < b->region_count; region++) {
    uint32_t component = reach_index->component_of[region];
    reach_index->open[component] |= b->open[region];
    for (uint32_t i = b->first.items[region]; i < b->first.items[region + 1]; i++) {
      uint32_t other = reach_index->component_of[b->targets.items[i]];
      if (other == component) {
        continue;
      }
      if (writing) {
        reach_index->targets[--reach_index->first[component]] = other;
      } else {
        reach_index->first[component]++;
      }
    }
  }
}

static bool find_components(reach_index_builder *b) {
  vp_reach_index *reach_index = b->reach_index;
  uint32_t *scratch = vp_alloc(b->memory, sizeof *scratch * 4 * b->region_count);
  reach_index->component_of = vp_alloc(b->memory, sizeof *scratch * b->region_count);
  size_t components = scratch && reach_index->component_of
                          ? vp_find_components((vp_digraph){b->first.items, b->targets.items, b->region_count},
                                               reach_index->component_of, scratch)
                          : 0;
  vp_free(b->memory, scratch);
  reach_index->first = vp_alloc_zero(b->memory, (components + 1) * sizeof *scratch);
  reach_index->marks = vp_alloc_zero(b->memory, components * sizeof *scratch);
  reach_index->queue = vp_alloc(b->memory, components * sizeof *scratch);
  reach_index->open = vp_alloc_zero(b->memory, components);
  if (!components || !reach_index->first || !reach_index->marks || !reach_index->queue || !reach_index->open) {
    return false;
  }
  join_components(b, false);
  for (size_t component = 1; component <= components; component++) {
    reach_index->first[component] += reach_index->first[component - 1];
  }
  reach_index->targets = vp_alloc(b->memory, reach_index->first[components] * sizeof *scratch);
  if (reach_index->targets) {
    join_components(b, true);
  }
  return reach_index->targets != NULL;
}

/* Without memory there is simply no reach index. */
static void build(vp_profile *profile) {
  reach_index_builder b = {.context = vp_host_build_context(profile), .memory = &profile->world->memory};
  vp_reach_index_drop(profile);
  b.reach_index = profile->reach_index = vp_alloc_zero(b.memory, sizeof *b.reach_index);
  if (!b.reach_index) {
    return;
  }
  b.reach_index->page_numbers = VP_MAP_OF(vp_entry);
  if (!list_pages(&b) || !number_pages(&b) || !link_regions(&b) || !find_components(&b)) {
    vp_reach_index_drop(profile);
  }
  VP_DISCARD(b.memory, b.first);
  VP_DISCARD(b.memory, b.targets);
  VP_DISCARD(b.memory, b.landings);
  vp_free(b.memory, b.open);
}

void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched) {
  profile->rebuild_credit += regions_searched;
  vp_lock(profile->world);
  bool pays = profile->rebuild_credit > (uint64_t)DEBT_PER_TILE * profile->tiles[0].count + 1024;
  vp_unlock(profile->world);
  if (pays) {
    build(profile);
  }
}

static void mark_from(vp_reach_index *reach_index, uint32_t start) {
  uint32_t count = 0;
  reach_index->marked_from = start + 1;
  reach_index->marked_open = false;
  reach_index->marks[reach_index->queue[count++] = start] = ++reach_index->mark;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t component = reach_index->queue[i];
    reach_index->marked_open |= reach_index->open[component];
    for (uint32_t link = reach_index->first[component]; link < reach_index->first[component + 1]; link++) {
      if (reach_index->marks[reach_index->targets[link]] != reach_index->mark) {
        reach_index->marks[reach_index->queue[count++] = reach_index->targets[link]] = reach_index->mark;
      }
    }
  }
}

vp_tribool vp_reach_index_query(vp_profile *profile, vp_pos from, vp_pos to) {
  vp_reach_index *reach_index = profile->reach_index;
  if (!reach_index || reach_index->mark == UINT32_MAX) {
    return VP_MAYBE;
  }
  landing first = landing_at(reach_index, from);
  landing last = landing_at(reach_index, to);
  if (first.node == VP_NO_NODE || last.node == VP_NO_NODE) {
    return VP_MAYBE;
  }
  uint32_t start = reach_index->component_of[region_of(first)];
  uint32_t end = reach_index->component_of[region_of(last)];
  if (start == end) {
    return VP_YES;
  }
  if (reach_index->marked_from != start + 1) {
    mark_from(reach_index, start);
  }
  return reach_index->marks[end] == reach_index->mark ? VP_YES : reach_index->marked_open ? VP_MAYBE : VP_NO;
}
