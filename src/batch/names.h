/* Items' names, as paths. */
#ifndef BATCH_NAMES_H
#define BATCH_NAMES_H

#include "base/buffer.h"

/* A list line's name: the path less any leading "./" and "/". */
const char *name_of_listed_path(const char *path);

/* Adds the way from the folder `root` to `path`; it starts with ".." if `path` is not below it. */
enum imgpre_status name_below_root(struct buffer *out, const char *path, const char *root,
                                   struct imgpre_error *error);

/*
 * Adds `name` without its ".", ".." and empty parts. False if it would lead out of a folder, or
 * nothing is left.
 */
bool name_inside_folder(struct buffer *out, const char *name);

#endif
