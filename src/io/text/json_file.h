/* Reading JSON through cJSON. Messages start with the path, and any line. */
#ifndef IO_TEXT_JSON_FILE_H
#define IO_TEXT_JSON_FILE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/status.h"

struct cJSON;

/* The caller frees *root with cJSON_Delete. */
enum imgpre_status json_read(const char *path, struct cJSON **root, struct imgpre_error *error);

/* The same for text that is already read. */
enum imgpre_status json_parse(const char *path, const char *text, struct cJSON **root,
                              struct imgpre_error *error);

/* A walk over JSON that is too long to hold as one tree. `at` starts as `text`. */
struct json_walk {
    const char *path;
    const char *text, *at, *end;
};

enum { JSON_VALUE_LIMIT = 1 << 20 }; /* bytes */

/* Parses the one value at walk->at, and moves past it. */
enum imgpre_status json_walk_next(struct json_walk *walk, struct cJSON **value,
                                  struct imgpre_error *error);

/* True if the text starts as an object or an array of strings or objects does. "[UNK]" does not. */
bool looks_like_json(const char *text);

/* The exact bytes that json_add_name was given. *name is NULL if KEY is not a string. */
enum imgpre_status json_read_name(const struct cJSON *object, const char *key, struct arena *arena,
                                  const char **name, struct imgpre_error *error);

#endif
