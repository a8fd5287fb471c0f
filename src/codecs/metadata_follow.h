/* Keeping metadata true of an image that has changed. */
#ifndef CODECS_METADATA_FOLLOW_H
#define CODECS_METADATA_FOLLOW_H

#include "codecs/metadata.h"

/*
 * Makes a copy of an input's metadata true of the result: the orientation and the size are put
 * right, and thumbnails go. What has to be rewritten is copied into the arena.
 */
enum imgpre_status metadata_follow(struct metadata *metadata, struct image_change change,
                                   struct arena *arena, struct imgpre_error *error);

#endif
