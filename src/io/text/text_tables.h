/*
 * Text that users bring, in whatever dialect their tools wrote it.
 * Messages start with the path, and with the line where there is one.
 */
#ifndef IO_TEXT_TEXT_TABLES_H
#define IO_TEXT_TEXT_TABLES_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/number_table.h"
#include "base/status.h"

struct cJSON;

/* The table lives in `arena`. */
enum imgpre_status number_table_read(const char *path, struct arena *arena,
                                     struct number_table *table, struct imgpre_error *error);

typedef enum imgpre_status path_visitor(void *context, const char *path,
                                        struct imgpre_error *error);

/* Visits each path of a list, one a line or ended by NULs. The list "-" is standard input. */
enum imgpre_status path_list_read(const char *path, bool nul_separated, path_visitor *visit,
                                  void *context, struct imgpre_error *error);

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

#endif
