#include "cli/item_text.h"

#include "base/escape.h"

void add_item_title(struct buffer *out, struct whereabouts item)
{
    if (item.archive)
        buffer_printf(out, "%s/", item.archive);
    buffer_add_text(out, item.path ? item.path : item.name);
}

void add_item_members(struct buffer *out, struct whereabouts item)
{
    escape_json_name(out, "name", item.name);
    buffer_add_text(out, item.path ? ", " : ", \"path\": null");
    if (item.path)
        escape_json_name(out, "path", item.path);
    if (item.archive) {
        buffer_add_text(out, ", ");
        escape_json_name(out, "archive", item.archive);
    }
}
