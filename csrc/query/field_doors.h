/* Finds the ways of a field that fail because they open a door and need it shut later, as a floor for instance.
 *
 * A flood has one next move for each cell, and cannot know what a reader has opened on the way there. So once the
 * layers have changed, each opening is looked at: a cell whose next move opens a door, or that lies in one. Its way is
 * replayed only if it comes near a place on top of the door, which few do, and only that far.
 *
 * A digger's or builder's ways are not looked at. Host's thread only. */
#ifndef VP_QUERY_FIELD_DOORS_H
#define VP_QUERY_FIELD_DOORS_H

#include "query/field_layers.h"

/* Brings the field's `conflicts` up to date. It may be repeated after VP_NEEDS_CHUNKS. */
vp_status vp_find_conflicts(vp_field *field);

/* The first on the way from a cell that the field reaches, or NULL. */
const vp_conflict *vp_conflict_on_way(const vp_field *field, vp_pos pos);

#endif
