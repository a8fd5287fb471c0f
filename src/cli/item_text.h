/* How the dataset commands name an item on standard output. */
#ifndef CLI_ITEM_TEXT_H
#define CLI_ITEM_TEXT_H

#include "base/escape.h"
#include "batch/items.h"

/* Adds its path, or else its name. */
static inline void add_item_title(struct buffer *out, const struct item *item)
{
    buffer_add_text(out, item->path ? item->path : item->name);
}

/* Adds the JSON members "name" and "path"; the path is null unless it is a file of its own. */
static inline void add_item_members(struct buffer *out, const struct item *item)
{
    escape_json_name(out, "name", item->name);
    buffer_add_text(out, item->path ? ", " : ", \"path\": null");
    if (item->path)
        escape_json_name(out, "path", item->path);
}

static inline const char *json_flag(bool value)
{
    return value ? "true" : "false";
}

#endif
