/* Each kind's charts: built on first use, and dropped when a change reaches what they were made from. */
#include "graph/kind.h"

vp_asker vp_host_asker(vp_kind *kind) {
  vp_world *world = kind->world;
  return (vp_asker){kind, &world->graph->workshop, world->round, &world->wanted, 0};
}

vp_traits *vp_kind_traits(vp_kind *kind) {
  vp_lock(kind->world);
  vp_traits *traits = kind->traits;
  vp_retain(&traits->refs);
  vp_unlock(kind->world);
  return traits;
}

static vp_chart *look_up(vp_kind *kind, vp_pos chunk, bool backward) {
  vp_cached *cached = vp_map_find(&kind->charts[backward], chunk);
  if (!cached || cached->entry.value != VP_SOUND) return NULL;
  cached->last_use = ++kind->world->use_clock;
  vp_retain(&cached->chart->refs);
  return cached->chart;
}

vp_chart *vp_chart_peek(vp_kind *kind, vp_pos chunk, bool backward) {
  vp_lock(kind->world);
  vp_chart *chart = look_up(kind, chunk, backward);
  vp_unlock(kind->world);
  return chart;
}

/* A chunk that was declined when the chart was made is asked for again in each later query. */
static vp_status ask_again(vp_asker *asker, const vp_chart *chart) {
  vp_world *world = asker->kind->world;
  bool failed = false;
  asker->wanted->count = 0;
  vp_lock(world);
  for (uint32_t i = 0; i < chart->doubted_count && !failed; i++) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, chart->doubted[i]);
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) && vp_chunk_askable(world, chart->doubted[i], chunk, asker->round))
      failed = !VP_PUSH(&world->memory, *asker->wanted, (vp_want){vp_corner_of(chart->doubted[i]), false});
  }
  vp_unlock(world);
  return failed ? VP_NO_MEMORY : asker->wanted->count ? VP_NEEDS_CHUNKS : VP_OK;
}

/* With the lock held. Gives whichever chart is left over, or NULL. */
static vp_chart *keep(vp_kind *kind, vp_pos chunk, bool backward, vp_chart **chart) {
  vp_world *world = kind->world;
  vp_cached *cached = vp_map_find(&kind->charts[backward], chunk);
  if (!cached) cached = vp_map_add(&world->memory, &kind->charts[backward], chunk, VP_SUSPECT);
  if (!cached) return kind->invalidations++, NULL;
  vp_chart *spare = *chart, *before = cached->chart;
  if (!before || (cached->entry.value != VP_SOUND && !vp_charts_equal(before, *chart))) {
    bool undone = cached->former && vp_charts_equal(cached->former, *chart);
    cached->chart = undone ? cached->former : *chart;
    if (!undone) spare = cached->former;
    cached->former = before;
  }
  cached->entry.value = VP_SOUND;
  cached->last_use = ++world->use_clock;
  *chart = cached->chart;
  vp_retain(&cached->chart->refs);
  return spare;
}

/* A chart that the world has overtaken still serves whoever built it, but is not kept. */
static void publish(vp_asker *asker, const vp_traits *traits, vp_pos chunk, bool backward, vp_chart **chart) {
  vp_kind *kind = asker->kind;
  vp_world *world = kind->world;
  vp_lock(world);
  world->graph->builds++;
  bool current = traits->redefinitions == world->redefinitions && traits->count >= world->materials_in_use &&
                 vp_view_current(&asker->workshop->view);
  vp_chart *spare = current ? keep(kind, chunk, backward, chart) : NULL;
  kind->invalidations += !current;
  vp_unlock(world);
  vp_chart_release(&world->memory, spare);
}

static vp_status build(vp_asker *asker, vp_pos chunk, bool backward, vp_chart **chart) {
  vp_memory *memory = &asker->kind->world->memory;
  vp_view *view = &asker->workshop->view;
  vp_traits *traits = vp_kind_traits(asker->kind);
  vp_status status = vp_chart_build(asker, traits, chunk, backward, chart);
  asker->builds++;
  if (status == VP_OK) publish(asker, traits, chunk, backward, chart);
  if (status == VP_NEEDS_CHUNKS) status = vp_wants_copy(memory, asker->wanted, &view->wanted);
  vp_view_close(view);
  vp_traits_release(memory, traits);
  return status;
}

vp_status vp_chart_get(vp_asker *asker, vp_pos chunk, bool backward, vp_chart **chart) {
  *chart = vp_chart_peek(asker->kind, chunk, backward);
  if (!*chart) return build(asker, chunk, backward, chart);
  vp_status status = (*chart)->doubted_count ? ask_again(asker, *chart) : VP_OK;
  if (status != VP_OK) vp_chart_release(&asker->kind->world->memory, *chart);
  return status;
}

vp_status vp_defer_wants(vp_asker *asker, vp_status status, vp_wants *lacking) {
  if (status != VP_NEEDS_CHUNKS) return status;
  for (uint32_t i = 0; i < asker->wanted->count; i++)
    if (!VP_PUSH(&asker->kind->world->memory, *lacking, asker->wanted->items[i])) return VP_NO_MEMORY;
  return VP_OK;
}

vp_status vp_ask_deferred(vp_asker *asker, vp_status status, vp_wants *lacking) {
  vp_memory *memory = &asker->kind->world->memory;
  if (status == VP_OK && lacking->count) status = vp_wants_copy(memory, asker->wanted, lacking);
  VP_DISCARD(memory, *lacking);
  return status;
}

typedef struct {
  vp_kind *kind;
  vp_box cells;
  vp_change_kind how;
  bool reached;
} invalidation;

static bool drop_if_reached(void *entry, void *context) {
  vp_cached *cached = entry;
  invalidation *change = context;
  bool loaded = change->how == VP_CHANGED_LOADED;
  if (loaded && !cached->chart->saw_absent) return false;
  if (!vp_boxes_touch(vp_box_grow(vp_chunk_box(cached->entry.key), cached->chart->reach), change->cells)) return false;
  /* A shared chart stands for chunks that nothing absent could change, unless that has shapes or prices. */
  if (loaded && cached->chart->shared &&
      !(change->kind->traits->any_flags & (1u << VP_TRAIT_SPECIAL | 1u << VP_TRAIT_PRICED)))
    return false;
  change->reached |= cached->entry.value == VP_SOUND;
  vp_pos corner = vp_corner_of(cached->entry.key);
  if (cached->entry.value == VP_SOUND)
    *vp_plot_disturbed_at(change->kind, corner.x >> VP_PLOT_BITS, corner.z >> VP_PLOT_BITS) =
        change->kind->invalidations + 1;
  cached->entry.value = VP_SUSPECT;
  if (change->how != VP_CHANGED_BOX) return false;
  vp_cached_release(&change->kind->world->memory, cached);
  return true;
}

static void note_invalidation(vp_kind *kind) {
  kind->invalidations++;
  kind->world->graph->hooks->drop_atlas(kind);
}

/* The cells, about a chart's own, that can matter to it. Among cubes those are only what its program reads, and the
 * floor that prices a move. */
static vp_box widest_reach(const vp_kind *kind, bool backward) {
  const vp_rules *rules = &kind->rules;
  const vp_box floor = {{0, -1, 0}, {0, 0, 0}};
  vp_box ends = vp_box_grow(rules->move_reach, floor);
  if (backward) ends = vp_box_mirror(ends);
  if (!vp_traits_current(kind->traits, kind->world) || kind->traits->any_flags >> VP_TRAIT_SPECIAL & 1)
    return vp_box_grow(ends, rules->end_reach);
  return kind->traits->any_flags >> VP_TRAIT_PRICED & 1 ? vp_box_grow(kind->program.reaches[backward], floor)
                                                        : kind->program.reaches[backward];
}

static void invalidate(vp_kind *kind, vp_box cells, vp_change_kind how) {
  invalidation change = {kind, cells, how, false};
  for (int backward = 0; backward < 2; backward++)
    vp_map_sweep(&kind->charts[backward],
                 vp_box_chunks(vp_box_grow(cells, vp_box_mirror(widest_reach(kind, backward)))), drop_if_reached,
                 &change);
  if (change.reached) note_invalidation(kind);
}

void vp_kind_forget_charts(vp_kind *kind) {
  vp_memory *memory = &kind->world->memory;
  for (int backward = 0; backward < 2; backward++) {
    uint32_t cursor = 0;
    for (vp_cached *cached; (cached = vp_map_next(&kind->charts[backward], &cursor));)
      vp_cached_release(memory, cached);
    vp_map_free(memory, &kind->charts[backward]);
  }
  for (int i = 0; i < VP_SHARED_CHARTS; i++) vp_chart_release(memory, kind->shared[i]), kind->shared[i] = NULL;
  note_invalidation(kind);
}

/* The part of a change that this kind's rules can tell from what was there before. */
static vp_box noticed_part(const vp_traits *traits, const vp_change *change) {
  if (!change->before.cells && !change->after.cells)
    return vp_traits_alike(traits, change->before.uniform, change->after.uniform) ? vp_no_box() : change->box;
  vp_box part = vp_no_box();
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_material before[16], after[16];
    vp_block_unpack_row(change->before, row, before);
    vp_block_unpack_row(change->after, row, after);
    for (uint32_t x = 0; x < 16; x++)
      if (before[x] != after[x] && !vp_traits_alike(traits, before[x], after[x]))
        part = vp_box_join(part, (vp_box){vp_local(16 * row + x), vp_local(16 * row + x)});
  }
  return vp_box_empty(part) ? part : vp_box_shift(part, change->box.min);
}

/* A zone at one end of a link decides an arc that is kept at the other. */
static void invalidate_links_into(vp_kind *kind, vp_box cells) {
  const vp_features *links = &kind->world->links;
  for (uint32_t i = 0; i < links->count; i++) {
    vp_pos a = links->items[i].box.min, b = links->items[i].box.max;
    if (vp_box_has(cells, a)) invalidate(kind, (vp_box){b, b}, VP_CHANGED_CELLS);
    if (vp_box_has(cells, b)) invalidate(kind, (vp_box){a, a}, VP_CHANGED_CELLS);
  }
}

static void observe(vp_kind *kind, const vp_change *change) {
  if (change->kind == VP_CHANGED_ALL) {
    vp_kind_forget_charts(kind);
    return;
  }
  if (!kind->charts[0].count && !kind->charts[1].count) return;
  vp_box cells = change->kind == VP_CHANGED_CELLS ? noticed_part(kind->traits, change) : change->box;
  if (!vp_box_empty(cells)) invalidate(kind, cells, change->kind);
  if (change->kind == VP_CHANGED_BOX) invalidate_links_into(kind, cells);
}

void vp_graph_observe(vp_world *world, const vp_change *change) {
  for (uint32_t i = 0; i < world->graph->kinds.count; i++) observe(world->graph->kinds.items[i], change);
}
