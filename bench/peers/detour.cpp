// Recast/Detour on the same terrain: 16 x 16 tiles, voxel columns fed in as spans, no detail mesh.
// It knows no falls and simplifies outlines, so it is timed only on the trips that it completes.
#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {
constexpr int TILE = 16, BORDER = 1, SPAN = TILE + 2 * BORDER, HEIGHT = 2, CLIMB = 1, MAX_PATH = 8192;
constexpr uint8_t OPEN = 0, SOLID = 1;
constexpr float RADIUS = .3f;

struct Peer {
  const uint8_t *kinds;
  int sx, sy, sz;
  dtNavMesh mesh;
  dtNavMeshQuery query;
  uint8_t kind(int x, int y, int z) const {
    return y < sy ? kinds[x + size_t(sx) * (y + size_t(sy) * z)] : OPEN;
  }
};

void add_spans(const Peer &p, rcContext &ctx, rcHeightfield &field, int x0, int z0) {
  for (int z = std::max(z0, 0); z < std::min(z0 + SPAN, p.sz); z++) {
    for (int x = std::max(x0, 0); x < std::min(x0 + SPAN, p.sx); x++) {
      for (int y = 0; y < p.sy; y++) {
        if (p.kind(x, y, z) == OPEN) {
          continue;
        }
        int bottom = y;
        while (p.kind(x, y, z) != OPEN) {
          y++;
        }
        bool floor = y + 1 < p.sy && p.kind(x, y - 1, z) == SOLID && p.kind(x, y + 1, z) == OPEN;
        rcAddSpan(&ctx, field, x - x0, z - z0, bottom, y, floor ? RC_WALKABLE_AREA : RC_NULL_AREA, 0);
      }
    }
  }
}

void add_tile(Peer &p, rcPolyMesh &polys, int tx, int tz) {
  std::fill_n(polys.flags, polys.npolys, 1);
  dtNavMeshCreateParams tile{};
  tile.verts = polys.verts, tile.vertCount = polys.nverts, tile.nvp = polys.nvp;
  tile.polys = polys.polys, tile.polyAreas = polys.areas, tile.polyFlags = polys.flags, tile.polyCount = polys.npolys;
  tile.walkableHeight = HEIGHT, tile.walkableClimb = CLIMB, tile.tileX = tx, tile.tileY = tz;
  tile.cs = tile.ch = 1, tile.buildBvTree = true;
  rcVcopy(tile.bmin, polys.bmin), rcVcopy(tile.bmax, polys.bmax);
  unsigned char *data;
  int size;
  if (dtCreateNavMeshData(&tile, &data, &size)) {
    p.mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
  }
}
} // namespace

extern "C" void detour_rebuild(Peer *p, int x, int z) {
  int tx = x / TILE, tz = z / TILE, x0 = tx * TILE - BORDER, z0 = tz * TILE - BORDER;
  float low[] = {float(x0), 0, float(z0)}, high[] = {float(x0 + SPAN), float(p->sy + 4), float(z0 + SPAN)};
  rcContext ctx(false);
  auto *field = rcAllocHeightfield();
  auto *compact = rcAllocCompactHeightfield();
  auto *contours = rcAllocContourSet();
  auto *polys = rcAllocPolyMesh();
  p->mesh.removeTile(p->mesh.getTileRefAt(tx, tz, 0), nullptr, nullptr);
  rcCreateHeightfield(&ctx, *field, SPAN, SPAN, low, high, 1, 1);
  add_spans(*p, ctx, *field, x0, z0);
  if (rcBuildCompactHeightfield(&ctx, HEIGHT, CLIMB, *field, *compact) && compact->spanCount &&
      rcBuildDistanceField(&ctx, *compact) && rcBuildRegions(&ctx, *compact, BORDER, 0, 400) &&
      rcBuildContours(&ctx, *compact, 1.3f, 0, *contours) && rcBuildPolyMesh(&ctx, *contours, 6, *polys) &&
      polys->npolys) {
    add_tile(*p, *polys, tx, tz);
  }
  rcFreeHeightField(field), rcFreeCompactHeightfield(compact), rcFreeContourSet(contours), rcFreePolyMesh(polys);
}

extern "C" Peer *detour_build(const uint8_t *kinds, int sx, int sy, int sz) {
  auto *p = new Peer{kinds, sx, sy, sz, {}, {}};
  dtNavMeshParams params{};
  params.tileWidth = params.tileHeight = TILE;
  params.maxTiles = (sx / TILE) * (sz / TILE);
  params.maxPolys = (1 << 22) / params.maxTiles;
  p->mesh.init(&params);
  for (int z = 0; z < sz; z += TILE) {
    for (int x = 0; x < sx; x += TILE) {
      detour_rebuild(p, x, z);
    }
  }
  p->query.init(&p->mesh, 65535);
  return p;
}

// Snaps both ends, finds the polygon path and straightens it. True if it arrives.
extern "C" bool detour_search(Peer *p, int x1, int y1, int z1, int x2, int y2, int z2) {
  static dtPolyRef path[MAX_PATH];
  static float points[3 * MAX_PATH];
  float a[] = {x1 + .5f, float(y1), z1 + .5f}, b[] = {x2 + .5f, float(y2), z2 + .5f}, reach[] = {.5f, 3, .5f}, from[3],
        to[3];
  dtQueryFilter filter;
  dtPolyRef first = 0, last = 0;
  int count = 0, corners = 0;
  p->query.findNearestPoly(a, reach, &filter, &first, from);
  p->query.findNearestPoly(b, reach, &filter, &last, to);
  if (!first || !last) {
    return false;
  }
  p->query.findPath(first, last, from, to, &filter, path, &count, MAX_PATH);
  if (count) {
    p->query.findStraightPath(from, to, path, count, points, nullptr, nullptr, &corners, MAX_PATH);
  }
  return count && path[count - 1] == last;
}

// DetourCrowd with its avoidance on, at the library's own settings for it. The ranges are those of Recast's demo.
extern "C" dtCrowd *detour_crowd(Peer *p, int capacity) {
  dtCrowd *crowd = dtAllocCrowd();
  crowd->init(capacity, RADIUS, &p->mesh);
  return crowd;
}

extern "C" void detour_crowd_free(dtCrowd *crowd) {
  dtFreeCrowd(crowd);
}

// Adds an agent that has its whole path already, as ours do. Gives its number, or -1 if there is no such path.
extern "C" int detour_crowd_add(Peer *p, dtCrowd *crowd, const int *start, const int *goal, float speed) {
  constexpr int MAX_CORRIDOR = 255;
  dtPolyRef path[MAX_CORRIDOR], first = 0, last = 0;
  float a[] = {start[0] + .5f, float(start[1]), start[2] + .5f}, b[] = {goal[0] + .5f, float(goal[1]), goal[2] + .5f};
  float reach[] = {.5f, 3, .5f}, from[3], to[3];
  dtQueryFilter filter;
  int count = 0;
  p->query.findNearestPoly(a, reach, &filter, &first, from);
  p->query.findNearestPoly(b, reach, &filter, &last, to);
  if (first && last) {
    p->query.findPath(first, last, from, to, &filter, path, &count, MAX_CORRIDOR);
  }
  if (!count || path[count - 1] != last) {
    return -1;
  }

  dtCrowdAgentParams params{};
  params.radius = RADIUS, params.height = 1.8f, params.maxSpeed = speed, params.maxAcceleration = 20;
  params.collisionQueryRange = 12 * RADIUS, params.pathOptimizationRange = 30 * RADIUS;
  params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE;
  int number = crowd->addAgent(from, &params);
  dtCrowdAgent *agent = crowd->getEditableAgent(number);
  agent->state = DT_CROWDAGENT_STATE_WALKING, agent->targetState = DT_CROWDAGENT_TARGET_VALID, agent->targetRef = last;
  rcVcopy(agent->npos, from), rcVcopy(agent->targetPos, to);
  agent->corridor.reset(first, from);
  agent->corridor.setCorridor(to, path, count);
  return number;
}

extern "C" void detour_crowd_update(dtCrowd *crowd, float dt) {
  crowd->update(dt, nullptr);
}

// How far an agent is from its goal, on the map.
extern "C" double detour_crowd_left(dtCrowd *crowd, int number) {
  const dtCrowdAgent *agent = crowd->getAgent(number);
  return std::hypot(agent->npos[0] - agent->targetPos[0], agent->npos[2] - agent->targetPos[2]);
}
