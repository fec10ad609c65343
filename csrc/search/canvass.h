/* Finding what belongs to a district. canvass.c follows every gate from one member, and planning.c keeps what is of
 * use, in an order that is the same from whichever member it started. */
#ifndef VP_SEARCH_CANVASS_H
#define VP_SEARCH_CANVASS_H

#include "graph/district.h"
#include "search/shelf.h"

/* A chart and where it is. Unless it is a volume, its regions are built. */
typedef struct {
  vp_pos corner;
  vp_chart *chart;
} vp_placed_chart;

/* Gives a chunk's chart, with its regions unless it is a volume, and keeps it alive for as long as the plan is used. */
typedef struct {
  vp_status (*fetch)(void *user, vp_pos chunk, vp_chart **chart);
  void *user;
} vp_chart_provider;

typedef struct {
  vp_placed_chart at;
  vp_patch *patch;
  uint16_t region, first_lead, lead_end;
  bool is_broad;
} vp_found_piece;

typedef struct {
  vp_placed_chart at;
  uint16_t cell, from, to; /* `to` is a piece, or has VP_TO_PORTAL */
  vp_membership member;    /* not in a volume */
  uint8_t gate, detour;
} vp_found_lead;

typedef struct {
  vp_box block;
  bool overflowed;
  uint32_t piece_count, lead_count;
  vp_found_piece found_pieces[VP_MOST_PIECES]; /* the first is where it started */
  vp_found_lead found_leads[VP_MOST_LEADS];

  vp_district_plan plan;
  vp_source sources[VP_MOST_SOURCES];
  vp_piece pieces[VP_MOST_PIECES];
  vp_lead leads[VP_MOST_LEADS];
  vp_portal portals[VP_MOST_GATES];
} vp_canvass;

/* Starts over if it is interrupted. The region must be broad, and have a patch. */
vp_status vp_canvass_from(vp_canvass *canvass, vp_chart_provider provider, vp_runner *runner, vp_placed_chart start,
                          uint32_t region, vp_patch *patch);
/* Completes the plan, which has no pieces if there is too much for one district. */
void vp_canvass_plan(vp_canvass *canvass);

#endif
