/* Regions that can all reach each other form a land. Lands are joined one way only, and there are few of them below
 * any one, so the lands that a start can reach are marked once and kept for the next question. */
#include "graph/atlas.h"

#include <stdlib.h>

#include "base/components.h"

enum { DEBT_PER_CHART = 16 };

typedef VP_ARRAY(uint32_t) numbers;

static const uint32_t NO_ROWS[VP_CHUNK_ROWS];

/* A chart, with what a look-up reads of it. */
typedef struct {
  const uint32_t *rows;
  const vp_membership *of_node;
  vp_chart *chart;
  vp_pos chunk;
  uint32_t first; /* the number of its first region */
} page;

/* The first pages stand for every chunk that is not in the atlas, and for every one that is surely empty. */
enum { OFF_ATLAS, BLANK_PAGE, FIRST_PAGE };

typedef struct vp_atlas {
  vp_map page_numbers;
  VP_ARRAY(page) pages;
  uint32_t *land_of;         /* of each region */
  uint32_t *first, *targets; /* the links between lands */
  uint32_t *marks, *queue;
  bool *open;           /* of each land: something leads off the atlas, or is in doubt */
  uint32_t marked_from; /* the marks that equal this, a land + 1, are what it reaches */
  uint32_t mark;
  bool marked_open;
} vp_atlas;

/* Where a link ends. */
typedef struct {
  const page *page;
  uint32_t cell, node;
} landing;

typedef struct {
  vp_asker asker;
  vp_memory *memory;
  vp_atlas *atlas;
  uint32_t region_count;
  numbers first, targets;
  VP_ARRAY(landing) landings;
  bool *open;
} binder;

void vp_atlas_drop(vp_kind *kind) {
  vp_memory *memory = &kind->world->memory;
  vp_atlas *atlas = kind->atlas;
  kind->atlas_debt = 0;
  if (!atlas) return;
  vp_map_free(memory, &atlas->page_numbers);
  VP_DISCARD(memory, atlas->pages);
  void *parts[] = {atlas->land_of, atlas->first, atlas->targets, atlas->marks, atlas->queue, atlas->open, atlas};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) vp_free(memory, parts[i]);
  kind->atlas = NULL;
}

static int in_chunk_order(const void *first, const void *second) {
  vp_pos a = ((const page *)first)->chunk, b = ((const page *)second)->chunk;
  return a.z != b.z ? a.z - b.z : a.y != b.y ? a.y - b.y : a.x - b.x;
}

/* The pages borrow the cache's charts: only the host's thread takes one out of the cache, and then drops the atlas. */
static bool list_pages(binder *b) {
  vp_kind *kind = b->asker.kind;
  vp_atlas *atlas = b->atlas;
  uint32_t cursor = 0;
  bool listed = true;
  while (listed && atlas->pages.count < FIRST_PAGE) listed = VP_PUSH(b->memory, atlas->pages, (page){.rows = NO_ROWS});
  vp_lock(kind->world);
  listed = listed && vp_map_reserve(b->memory, &atlas->page_numbers, kind->charts[0].count);
  for (vp_cached *cached; listed && (cached = vp_map_next(&kind->charts[0], &cursor));) {
    if (cached->entry.value != VP_SOUND) continue;
    listed = cached->chart == kind->empty
                 ? vp_map_add(b->memory, &atlas->page_numbers, cached->entry.key, BLANK_PAGE) != NULL
                 : VP_PUSH(b->memory, atlas->pages, (page){.chart = cached->chart, .chunk = cached->entry.key});
  }
  vp_unlock(kind->world);
  return listed;
}

/* In order, so that a page's neighbours are still in the processor's cache when its links are followed. */
static bool number_pages(binder *b) {
  vp_atlas *atlas = b->atlas;
  qsort(atlas->pages.items + FIRST_PAGE, atlas->pages.count - FIRST_PAGE, sizeof(page), in_chunk_order);
  for (uint32_t number = FIRST_PAGE; number < atlas->pages.count; number++) {
    page *own = &atlas->pages.items[number];
    vp_regions *regions = vp_regions_of(&b->asker, own->chart);
    if (!regions || !vp_map_add(b->memory, &atlas->page_numbers, own->chunk, number)) return false;
    own->rows = own->chart->rows ? own->chart->rows : NO_ROWS;
    own->of_node = regions->of_node;
    own->first = b->region_count;
    b->region_count += regions->count;
  }
  return true;
}

static const page *page_of(const vp_atlas *atlas, vp_pos chunk) {
  return &atlas->pages.items[vp_map_value(&atlas->page_numbers, chunk)];
}

static landing landing_at(const vp_atlas *atlas, vp_pos pos) {
  const page *own = page_of(atlas, vp_chunk_of(pos));
  return (landing){own, vp_index_of(pos), vp_node_in_rows(own->rows, vp_index_of(pos))};
}

static uint32_t region_of(landing at) { return at.page->first + at.page->of_node[at.node].region; }

/* Each stage starts fetching, for all of a page's links, what the next one reads. */
static void land_links(const vp_atlas *atlas, const page *own, const vp_target *targets, uint32_t count,
                       landing *landings) {
  const page *near[27] = {0};
  for (uint32_t i = 0; i < count; i++) {
    vp_pos to = vp_target_pos(targets[i]), chunk = vp_chunk_of(to);
    uint32_t x = (uint32_t)chunk.x + 1, y = (uint32_t)chunk.y + 1, z = (uint32_t)chunk.z + 1;
    const page *far = NULL, **known = x < 3 && y < 3 && z < 3 ? &near[x + 3 * y + 9 * z] : &far;
    if (!*known) *known = page_of(atlas, vp_add(own->chunk, chunk));
    landings[i] = (landing){*known, vp_index_of(to), 0};
    VP_PREFETCH((*known)->rows + landings[i].cell / 16);
  }
  for (landing *at = landings; at < landings + count; at++) {
    at->node = vp_node_in_rows(at->page->rows, at->cell);
    if (at->node != VP_NO_NODE) VP_PREFETCH(at->page->of_node + at->node);
  }
}

/* There must be room for it. Most links lead where the one before did. */
static void add_link(binder *b, uint32_t from, landing at, uint32_t *last) {
  if (at.node == VP_NO_NODE) {
    b->open[from] |= at.page->chart ? at.page->chart->doubted_count != 0 : at.page == &b->atlas->pages.items[OFF_ATLAS];
    return;
  }
  uint32_t target = b->targets.items[b->targets.count] = region_of(at);
  b->targets.count += target != *last;
  *last = target;
}

static void add_jumps(binder *b, const page *own, uint32_t region, uint32_t *last) {
  for (const vp_jump *jump = own->chart->jumps; jump < own->chart->jumps + own->chart->jump_count; jump++) {
    if (own->of_node[jump->node].region != region) continue;
    landing at = landing_at(b->atlas, jump->far);
    if (at.node == VP_NO_NODE || vp_node_stays(&b->asker.kind->rules, at.page->chart, at.node))
      add_link(b, own->first + region, at, last);
  }
}

static bool link_page(binder *b, const page *own) {
  const vp_chart *chart = own->chart;
  const vp_regions *regions = vp_known_regions(own->chart);
  const uint32_t *first = regions->links.first, count = first[regions->count];
  if (!VP_RESERVE(b->memory, b->landings, (size_t)count + 1) ||
      !VP_RESERVE(b->memory, b->targets, (size_t)b->targets.count + count + chart->jump_count))
    return false;
  land_links(b->atlas, own, regions->links.targets, count, b->landings.items);
  for (uint32_t index = 0; index < regions->count; index++) {
    uint32_t from = own->first + index, last = from;
    b->first.items[from] = b->targets.count;
    /* A declined chunk may yet change any of its regions. */
    b->open[from] = regions->list[index].in_doubt || (chart->doubted_count && b->asker.kind->world->loads);
    for (uint32_t i = first[index]; i < first[index + 1]; i++) add_link(b, from, b->landings.items[i], &last);
    if (regions->list[index].has_jumps) add_jumps(b, own, index, &last);
  }
  return true;
}

static void prefetch_links(const page *own) {
  const vp_regions *regions = vp_known_regions(own->chart);
  VP_PREFETCH(regions->links.first);
  for (size_t line = 0; line < 4; line++) {
    VP_PREFETCH((const char *)regions->list + 64 * line);
    VP_PREFETCH((const char *)regions->links.targets + 64 * line);
  }
}

static bool link_regions(binder *b) {
  const vp_atlas *atlas = b->atlas;
  b->open = vp_alloc(b->memory, b->region_count);
  if (!b->open || !VP_RESERVE(b->memory, b->first, (size_t)b->region_count + 1)) return false;
  for (uint32_t number = FIRST_PAGE; number < atlas->pages.count; number++) {
    if (number + 1 < atlas->pages.count) prefetch_links(&atlas->pages.items[number + 1]);
    if (!link_page(b, &atlas->pages.items[number])) return false;
  }
  b->first.items[b->region_count] = b->targets.count;
  return true;
}

/* Counts the links between lands or, once their room is known, writes them. */
static void join_lands(const binder *b, bool writing) {
  vp_atlas *atlas = b->atlas;
  for (uint32_t region = 0; region < b->region_count; region++) {
    uint32_t land = atlas->land_of[region];
    atlas->open[land] |= b->open[region];
    for (uint32_t i = b->first.items[region]; i < b->first.items[region + 1]; i++) {
      uint32_t other = atlas->land_of[b->targets.items[i]];
      if (other == land) continue;
      if (writing)
        atlas->targets[--atlas->first[land]] = other;
      else
        atlas->first[land]++;
    }
  }
}

static bool find_lands(binder *b) {
  vp_atlas *atlas = b->atlas;
  uint32_t *scratch = vp_alloc(b->memory, sizeof *scratch * 4 * b->region_count);
  atlas->land_of = vp_alloc(b->memory, sizeof *scratch * b->region_count);
  size_t lands =
      scratch && atlas->land_of
          ? vp_find_components((vp_digraph){b->first.items, b->targets.items, b->region_count}, atlas->land_of, scratch)
          : 0;
  vp_free(b->memory, scratch);
  atlas->first = vp_alloc_zero(b->memory, (lands + 1) * sizeof *scratch);
  atlas->marks = vp_alloc_zero(b->memory, lands * sizeof *scratch);
  atlas->queue = vp_alloc(b->memory, lands * sizeof *scratch);
  atlas->open = vp_alloc_zero(b->memory, lands);
  if (!lands || !atlas->first || !atlas->marks || !atlas->queue || !atlas->open) return false;
  join_lands(b, false);
  for (size_t land = 1; land <= lands; land++) atlas->first[land] += atlas->first[land - 1];
  atlas->targets = vp_alloc(b->memory, atlas->first[lands] * sizeof *scratch);
  if (atlas->targets) join_lands(b, true);
  return atlas->targets != NULL;
}

/* Without memory there is simply no atlas. */
static void build(vp_kind *kind) {
  binder b = {.asker = vp_host_asker(kind), .memory = &kind->world->memory};
  vp_atlas_drop(kind);
  b.atlas = kind->atlas = vp_alloc_zero(b.memory, sizeof *b.atlas);
  if (!b.atlas) return;
  b.atlas->page_numbers = VP_MAP_OF(vp_entry);
  if (!list_pages(&b) || !number_pages(&b) || !link_regions(&b) || !find_lands(&b)) vp_atlas_drop(kind);
  VP_DISCARD(b.memory, b.first);
  VP_DISCARD(b.memory, b.targets);
  VP_DISCARD(b.memory, b.landings);
  vp_free(b.memory, b.open);
}

void vp_atlas_charge(vp_kind *kind, uint64_t regions_searched) {
  kind->atlas_debt += regions_searched;
  vp_lock(kind->world);
  bool pays = kind->atlas_debt > (uint64_t)DEBT_PER_CHART * kind->charts[0].count + 1024;
  vp_unlock(kind->world);
  if (pays) build(kind);
}

static void mark_from(vp_atlas *atlas, uint32_t start) {
  uint32_t count = 0;
  atlas->marked_from = start + 1;
  atlas->marked_open = false;
  atlas->marks[atlas->queue[count++] = start] = ++atlas->mark;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t land = atlas->queue[i];
    atlas->marked_open |= atlas->open[land];
    for (uint32_t link = atlas->first[land]; link < atlas->first[land + 1]; link++)
      if (atlas->marks[atlas->targets[link]] != atlas->mark)
        atlas->marks[atlas->queue[count++] = atlas->targets[link]] = atlas->mark;
  }
}

vp_verdict vp_atlas_ask(vp_kind *kind, vp_pos from, vp_pos to) {
  vp_atlas *atlas = kind->atlas;
  if (!atlas || atlas->mark == UINT32_MAX) return VP_MAYBE;
  landing first = landing_at(atlas, from), last = landing_at(atlas, to);
  if (first.node == VP_NO_NODE || last.node == VP_NO_NODE) return VP_MAYBE;
  uint32_t start = atlas->land_of[region_of(first)], end = atlas->land_of[region_of(last)];
  if (start == end) return VP_YES;
  if (atlas->marked_from != start + 1) mark_from(atlas, start);
  return atlas->marks[end] == atlas->mark ? VP_YES : atlas->marked_open ? VP_MAYBE : VP_NO;
}
