#include "graph/catalogue.h"

#include <string.h>

#include "graph/draft.h"

/* Past the most, a chart that needs another list keeps its own. */
enum { FIRST_ROOM = 2048, MOST_ROOM = 65536, FIRST_CAPACITY = 512 };

typedef struct vp_listing listing;

void vp_edition_release(vp_memory *memory, vp_edition *edition) {
  if (edition && vp_release(&edition->refs)) vp_free(memory, edition);
}

void vp_catalogue_free(vp_memory *memory, vp_catalogue *catalogue) {
  vp_edition_release(memory, catalogue->edition);
  vp_free(memory, catalogue->listings);
  *catalogue = (vp_catalogue){0};
}

static listing *listing_of(listing *listings, uint32_t capacity, uint64_t moves) {
  for (uint32_t i = (uint32_t)((moves ^ moves >> 29) * 0x9E3779B97F4A7C15u >> 40);; i++) {
    listing *entry = &listings[i & (capacity - 1)];
    if (((uint64_t)entry->high << 32 | entry->low) == moves || !entry->list) return entry;
  }
}

static bool grow_listings(vp_memory *memory, vp_catalogue *c) {
  uint32_t capacity = c->capacity ? 2 * c->capacity : FIRST_CAPACITY;
  listing *grown = vp_alloc_zero(memory, capacity * sizeof *grown);
  if (!grown) return false;
  for (uint32_t i = 0; i < c->capacity; i++)
    if (c->listings[i].list)
      *listing_of(grown, capacity, (uint64_t)c->listings[i].high << 32 | c->listings[i].low) = c->listings[i];
  vp_free(memory, c->listings);
  c->listings = grown;
  c->capacity = capacity;
  return true;
}

static bool grow_edition(const vp_draft *draft, vp_catalogue *c) {
  vp_world *world = draft->kind->world;
  const vp_compiled_move *moves = draft->kind->program.moves[draft->backward].items;
  uint32_t count = draft->kind->program.moves[draft->backward].count, room = c->room ? 2 * c->room : FIRST_ROOM;
  vp_edition *grown = vp_alloc(&world->memory, sizeof *grown + count * sizeof(vp_arc) + room * sizeof(uint32_t));
  if (!grown) return false;
  atomic_init(&grown->refs, 1);
  grown->series = c->edition ? c->edition->series : vp_next_serial(world);
  grown->pool = (uint32_t *)(void *)(grown->arcs + count);
  for (uint32_t i = 0; i < count; i++)
    grown->arcs[i] = vp_draft_arc(draft, moves[i].way, moves[i].dy, moves[i].cost, 0);
  if (c->edition)
    memcpy(grown->pool, c->edition->pool, c->used * sizeof(uint32_t));
  else
    grown->pool[c->used++] = 0;
  vp_edition_release(&world->memory, c->edition);
  c->edition = grown;
  c->room = room;
  return true;
}

/* Gives the new list's place, or 0. */
static uint32_t add_list(const vp_draft *draft, vp_catalogue *c, uint64_t moves) {
  bool full = c->used + 1 + VP_CATALOGUE_MOVES + VP_LIST_SLACK > c->room;
  if (full && c->room == MOST_ROOM) return 0;
  if ((full && !grow_edition(draft, c)) ||
      (c->count >= c->capacity / 2 && !grow_listings(&draft->kind->world->memory, c))) {
    draft->judge.view->failed = true;
    return 0;
  }
  uint32_t place = c->used, *list = c->edition->pool + place, length = 0;
  for (uint64_t bits = moves; bits; bits &= bits - 1) list[++length] = vp_lowest_bit(bits);
  list[0] = length;
  c->used += length + 1;
  c->count++;
  *listing_of(c->listings, c->capacity, moves) = (listing){(uint32_t)moves, (uint32_t)(moves >> 32), place};
  return place;
}

static bool look_up_lists(vp_draft *draft, vp_catalogue *c, const uint64_t *masks) {
  for (uint32_t node = 0, count = draft->node_count; node < count; node++) {
    uint32_t list = c->count ? listing_of(c->listings, c->capacity, masks[node])->list : 0;
    if (!list && !(list = add_list(draft, c, masks[node]))) return false;
    draft->lists[node] = list;
  }
  return true;
}

bool vp_list_from_catalogue(vp_draft *draft) {
  vp_kind *kind = draft->kind;
  const vp_plane *planes[VP_CATALOGUE_MOVES] = {0};
  for (uint32_t i = 0; i < draft->move_count; i++)
    planes[draft->moves[i].move - kind->program.moves[draft->backward].items] = draft->moves[i].cells;
  const uint64_t *masks =
      vp_draft_masks(draft, planes, kind->program.moves[draft->backward].count, draft->cells, draft->node_count);
  if (!masks) return false;
  vp_catalogue *c = &kind->catalogues[draft->backward];
  vp_lock(kind->world);
  uint32_t before = c->count;
  bool listed = look_up_lists(draft, c, masks);
  /* Nothing is written where another thread may be reading past the end of a list. */
  if (c->count != before) c->used += VP_LIST_SLACK;
  if (listed) vp_retain(&(draft->edition = c->edition)->refs);
  vp_unlock(kind->world);
  return listed;
}
