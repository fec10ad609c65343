-- bench/peers, loaded into this process so that both sides are timed in one run.
local ffi = require("ffi")

ffi.cdef([[
typedef struct { int16_t x, y, z; } cell;
void *walk_build(const uint8_t *kinds, int sx, int sy, int sz);
void walk_free(void *graph);
int walk_count(void *graph);
int walk_node(void *graph, int x, int y, int z);
const cell *walk_cell(void *graph, int node);
double walk_move(void *graph, int from, int to);
int walk_flood(void *graph, int from, bool reversible, uint8_t *seen);
double walk_search(void *graph, int from, int goal);
void *fly_build(const uint8_t *blocked, int sx, int sy, int sz);
double fly_search(void *grid, int from, int goal);
void *detour_build(const uint8_t *kinds, int sx, int sy, int sz);
void detour_rebuild(void *peer, int x, int z);
bool detour_search(void *peer, int x1, int y1, int z1, int x2, int y2, int z2);
void *detour_crowd(void *peer, int capacity);
void detour_crowd_free(void *crowd);
int detour_crowd_add(void *peer, void *crowd, const int *start, const int *goal, float speed);
void detour_crowd_update(void *crowd, float dt);
double detour_crowd_left(void *crowd, int number);
double cpu_seconds(void);
double thread_seconds(void);
double wall_seconds(void);
void sleep_seconds(double seconds);
void return_free_memory(void);
double resident_bytes(void);
]])

return ffi.load("build/peers/peers.so")
