/* Regions that can all reach each other form a land. Lands are joined one way only, and there are few of them below
 * any one, so the lands that a start can reach are marked once and kept for the next question. */
#include "graph/atlas.h"

#include "base/components.h"

enum { DEBT_PER_CHART = 16 };

typedef VP_ARRAY(uint32_t) numbers;

typedef struct {
  vp_entry entry; /* the value is the number of its first region + 1 */
  vp_chart *chart;
} page;

typedef struct vp_atlas {
  vp_map pages;
  uint32_t *land_of;         /* of each region */
  uint32_t *first, *targets; /* the links between lands */
  uint32_t *marks, *queue;
  bool *open;           /* of each land: something leads off the atlas, or is in doubt */
  uint32_t marked_from; /* the marks that equal this, a land + 1, are what it reaches */
  uint32_t mark;
  bool marked_open;
} vp_atlas;

typedef struct {
  vp_asker asker;
  vp_memory *memory;
  vp_atlas *atlas;
  uint32_t region_count;
  numbers first, targets;
  bool *open;
} binder;

void vp_atlas_drop(vp_kind *kind) {
  vp_memory *memory = &kind->world->memory;
  vp_atlas *atlas = kind->atlas;
  kind->atlas_debt = 0;
  if (!atlas) return;
  vp_map_free(memory, &atlas->pages);
  void *parts[] = {atlas->land_of, atlas->first, atlas->targets, atlas->marks, atlas->queue, atlas->open, atlas};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) vp_free(memory, parts[i]);
  kind->atlas = NULL;
}

/* The pages borrow the cache's charts: only the host's thread takes one out of the cache, and then drops the atlas. */
static bool list_pages(binder *b) {
  vp_kind *kind = b->asker.kind;
  uint32_t cursor = 0;
  bool listed = true;
  vp_lock(kind->world);
  for (vp_cached *cached; listed && (cached = vp_map_next(&kind->charts[0], &cursor));) {
    if (cached->entry.value != VP_SOUND) continue;
    page *own = vp_map_add(b->memory, &b->atlas->pages, cached->entry.key, 1);
    if (own) own->chart = cached->chart;
    listed = own != NULL;
  }
  vp_unlock(kind->world);
  cursor = 0;
  for (page *own; listed && (own = vp_map_next(&b->atlas->pages, &cursor));) {
    vp_regions *regions = vp_regions_of(&b->asker, own->chart);
    listed = regions != NULL;
    own->entry.value = b->region_count + 1;
    b->region_count += listed ? regions->count : 0;
  }
  return listed;
}

static uint32_t region_on(const page *own, vp_pos pos) {
  uint32_t node = own ? vp_node_at(own->chart, vp_index_of(pos)) : VP_NO_NODE;
  return node == VP_NO_NODE
             ? node
             : own->entry.value - 1 +
                   atomic_load_explicit(&own->chart->regions, memory_order_relaxed)->of_node[node].region;
}

static bool add_link(binder *b, uint32_t from, vp_pos to, bool is_jump, const page **last) {
  if (!*last || !vp_same((*last)->entry.key, vp_chunk_of(to))) *last = vp_map_find(&b->atlas->pages, vp_chunk_of(to));
  uint32_t target = region_on(*last, to);
  if (target == VP_NO_NODE) b->open[from] |= !*last || (*last)->chart->doubted_count;
  if (target == VP_NO_NODE ||
      (is_jump && !vp_node_stays(&b->asker.kind->rules, (*last)->chart, vp_node_at((*last)->chart, vp_index_of(to)))))
    return true;
  for (uint32_t i = b->targets.count; i > b->first.items[from] && i + 8 > b->targets.count; i--)
    if (b->targets.items[i - 1] == target) return true;
  return VP_PUSH(b->memory, b->targets, target);
}

static bool link_page(binder *b, const page *own) {
  const vp_chart *chart = own->chart;
  vp_regions *regions = atomic_load_explicit(&own->chart->regions, memory_order_relaxed);
  const vp_links *links = &regions->links;
  const page *last = own;
  for (uint32_t index = 0; index < regions->count; index++) {
    uint32_t from = own->entry.value - 1 + index;
    b->first.items[from] = b->targets.count;
    /* A declined chunk may yet change any of its regions. */
    b->open[from] = regions->list[index].in_doubt || (chart->doubted_count && b->asker.kind->world->loads);
    for (uint32_t i = links->first[index]; i < links->first[index + 1]; i++)
      if (!add_link(b, from, vp_add(vp_corner_of(own->entry.key), vp_target_pos(links->targets[i])), false, &last))
        return false;
    for (uint32_t i = 0; regions->list[index].has_jumps && i < chart->jump_count; i++)
      if (regions->of_node[chart->jumps[i].node].region == index &&
          !add_link(b, from, chart->jumps[i].far, true, &last))
        return false;
  }
  return true;
}

static bool link_regions(binder *b) {
  uint32_t cursor = 0;
  b->open = vp_alloc(b->memory, b->region_count);
  if (!b->open || !VP_RESERVE(b->memory, b->first, (size_t)b->region_count + 1)) return false;
  for (const page *own; (own = vp_map_next(&b->atlas->pages, &cursor));)
    if (!link_page(b, own)) return false;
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
  b.atlas->pages = VP_MAP_OF(page);
  if (!list_pages(&b) || !link_regions(&b) || !find_lands(&b)) vp_atlas_drop(kind);
  VP_DISCARD(b.memory, b.first);
  VP_DISCARD(b.memory, b.targets);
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
  uint32_t start = region_on(vp_map_find(&atlas->pages, vp_chunk_of(from)), from),
           end = region_on(vp_map_find(&atlas->pages, vp_chunk_of(to)), to);
  if (start == VP_NO_NODE || end == VP_NO_NODE) return VP_MAYBE;
  start = atlas->land_of[start], end = atlas->land_of[end];
  if (start == end) return VP_YES;
  if (atlas->marked_from != start + 1) mark_from(atlas, start);
  return atlas->marks[end] == atlas->mark ? VP_YES : atlas->marked_open ? VP_MAYBE : VP_NO;
}
