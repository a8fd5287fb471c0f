/*
 * JSON as a tree that points back into its text, through yajl. Unlike cJSON's, it can be kept
 * shallow or handed over piece by piece, so that a huge file costs little more than its own size;
 * and any value can be written again exactly as it was.
 */
#ifndef IO_TEXT_JSON_TREE_H
#define IO_TEXT_JSON_TREE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/status.h"

enum { JSON_DEEPEST = 64 };

enum json_type { JSON_NULL, JSON_FLAG, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json_node {
    enum json_type type;
    const char *key;  /* NULL unless it is a member of an object */
    const char *text; /* the value as written, not terminated */
    size_t length;
    const char *string; /* a string's contents */
    size_t count;       /* of members */
    struct json_node *first, *next;
};

struct json_reading {
    const char *path; /* for messages */
    const char *text;
    size_t size;
    struct arena *arena;

    /* The root is at depth 0. Deeper values than this are checked, but get no nodes. */
    int depth;
    /*
     * Optional. Sees each value at depth 2, such as a row of a table that the root holds. Those
     * nodes last only as long as the call, and are not in the tree.
     */
    enum imgpre_status (*visit)(void *context, const struct json_node *table,
                                const struct json_node *row, struct imgpre_error *error);
    void *context;
};

/* Whether yajl can be loaded. */
bool json_tree_is_available(void);

/* The text must be an object or an array. Messages start with the path and the line. */
enum imgpre_status json_tree_read(const struct json_reading *reading, struct json_node **root,
                                  struct imgpre_error *error);

/* The last member with this key. NULL if there is none, if it is null, or if `object` is NULL. */
const struct json_node *json_member(const struct json_node *object, const char *key);

/* These also take a number in quotes. False for anything else, and for NULL. */
bool json_as_number(const struct json_node *node, double *value);
bool json_as_integer(const struct json_node *node, int64_t *value);

#endif
