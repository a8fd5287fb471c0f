/* Annotations and masks that lie where datasets usually keep them, but that nobody named. */
#ifndef ITEMS_ANNOTATIONS_NEIGHBOURS_H
#define ITEMS_ANNOTATIONS_NEIGHBOURS_H

#include "base/buffer.h"

enum neighbour_kind { NEIGHBOUR_ANNOTATIONS, NEIGHBOUR_MASK };

/*
 * Looks beside the image, and if `looks_around`, also in folders such as "labels" beside those that
 * hold it. Replaces `path` with what it finds. This only serves warnings, so it reports no failure.
 */
bool neighbour_find(const char *image, enum neighbour_kind kind, bool looks_around,
                    struct buffer *path);

/* Whether the text is VOC's, or YOLO's with an object: a caption is neither. */
bool looks_like_annotations(const void *text, size_t size);

#endif
