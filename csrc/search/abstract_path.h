/* The abstract path of HPA*: the labels and portals on the way that was found, from the start to a label.
 *
 * It is found by walking back through parents and cluster entries. Each supercluster on it is then refined into the
 * clusters that it crosses, so that from any abstract node to the next is one stride, one link or one cluster. */
#ifndef VP_SEARCH_ABSTRACT_PATH_H
#define VP_SEARCH_ABSTRACT_PATH_H

#include "search/astar_state.h"

/* Fills `abstract_path` and sets `level`. It gives VP_NOT_FOUND, rather than walk for ever, if a broken invariant has
 * left a cycle. */
vp_status vp_list_abstract_path(vp_astar *astar, uint32_t label);

#endif
