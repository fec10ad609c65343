/* The options by which one query sees the world otherwise than the rest do: `assume`, `no_load`, `avoid` and
 * `round_trip`. They are checked and copied when its search is made. A query without them allocates nothing for them.
 */
#ifndef VP_QUERY_OPTIONS_H
#define VP_QUERY_OPTIONS_H

#include "query/state.h"

/* The search's own `query` still has the host's lists, and loses them. Whatever the result, it must be freed. */
vp_status vp_options_read(vp_search *search);
void vp_options_free(vp_search *search);

#endif
