#include "cli/item_text.h"

void add_item_title(struct buffer *out, struct whereabouts item)
{
    if (item.archive)
        buffer_printf(out, "%s/", item.archive);
    buffer_add_text(out, item.path ? item.path : item.name);
    if (item.path && item.is_frame)
        buffer_printf(out, "[%zu]", item.frame);
}

void add_item_members(struct json_writer *json, struct whereabouts item)
{
    json_add_name(json, "name", item.name);
    json_add_name(json, "path", item.path);
    if (item.archive)
        json_add_name(json, "archive", item.archive);
    if (item.is_frame)
        json_add_count(json, "frame", item.frame);
}
