/* What info prints of one item. */
#ifndef CLI_COMMANDS_INFO_TEXT_H
#define CLI_COMMANDS_INFO_TEXT_H

#include "cli/table.h"
#include "jobs/info/description.h"

struct table info_table(void);

/* A row of that table for an image, and a line for each field of a tensor. */
void info_add_text(struct buffer *out, const struct item *item,
                   const struct description *description, const struct table *table);

/* One object, on one line. */
void info_add_json(struct buffer *out, const struct item *item,
                   const struct description *description);

#endif
