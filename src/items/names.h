/* Items' names, as paths. */
#ifndef ITEMS_NAMES_H
#define ITEMS_NAMES_H

#include "base/buffer.h"

/* True if a walk takes a file of this name. */
bool has_image_extension(const char *name);

/* The same, or a .npy, which is an image only when it is named. */
bool is_image_or_npy(const char *name);

/* Of the results of a format that imgpre only reads. It keeps their alpha and depth. */
#define STAND_IN_EXTENSION "png"

/* Whether the name is of such a format, and the file at `path`, if there is one, of no other. */
bool needs_stand_in(const char *name, const char *path);

/* True if a walk leaves out a file or folder of this name. */
bool is_hidden_name(const char *name);

/* The same for any part of a path. */
bool has_hidden_part(const char *path);

/* The length of a name without an image's extension. The ".2" of "scan.v1.2" is none. */
size_t stem_length(const char *name);

/* Ends `name` in this extension, in place of an image's. */
void replace_extension(struct buffer *name, const char *extension);

/* Puts `suffix` after the stem of an output's name, and any `ending` in place of its extension. */
void rename_stem(struct buffer *name, const char *suffix, const char *ending);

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
