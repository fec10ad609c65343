#include "path/level.h"

#include "path/path.h"

vp_level vp_path_level(const vp_path *path) {
  return path->level;
}
