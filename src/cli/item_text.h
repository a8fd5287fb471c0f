/* How the dataset commands name an item on standard output. */
#ifndef CLI_ITEM_TEXT_H
#define CLI_ITEM_TEXT_H

#include "io/text/json_writer.h"
#include "items/whereabouts.h"

/* Adds its path, or ARCHIVE/NAME (which no file can have), or else its name. Not escaped. */
void add_item_title(struct buffer *out, struct whereabouts item);

/* Adds the JSON members "name", "path" and, for what lies in one, "archive". */
void add_item_members(struct json_writer *json, struct whereabouts item);

#endif
