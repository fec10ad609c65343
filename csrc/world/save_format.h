/* The frame of a save, on which its writer and its reader agree: a header, named sections with their lengths, and a
 * checksum. docs/save-format.md gives the layout, which never changes within a version. */
#ifndef VP_WORLD_SAVE_FORMAT_H
#define VP_WORLD_SAVE_FORMAT_H

#include "voxelpath.h"

/* As in PNG, these bytes show a transfer that changed line ends or dropped the high bit. */
#define VP_SAVE_MAGIC "\x89VXP\r\n\x1a\n"

enum {
  VP_SAVE_VERSION = 1,
  VP_SAVE_MAGIC_BYTES = 8,
  VP_SAVE_VERSION_BYTES = 4,
  VP_SAVE_LENGTH_BYTES = 8, /* of the whole save's length, and of each section's */
  VP_SAVE_HEADER_BYTES = VP_SAVE_MAGIC_BYTES + VP_SAVE_VERSION_BYTES + VP_SAVE_LENGTH_BYTES,
  VP_SAVE_CHECKSUM_BYTES = 4,
  VP_SECTION_NAME_BYTES = 4
};

#endif
