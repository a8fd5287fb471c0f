/* What stats prints. */
#ifndef CLI_COMMANDS_STATS_TEXT_H
#define CLI_COMMANDS_STATS_TEXT_H

#include "jobs/stats/stats_job.h"

void stats_add_json(struct buffer *out, const struct statistics *statistics,
                    const struct batch *batch);
void stats_add_tables(struct buffer *out, const struct statistics *statistics,
                      const struct batch *batch);

/* NULL for an id from a table of integer labels. */
static inline const char *class_name_of(const struct labels *labels, int64_t id)
{
    return (uint64_t)id < labels_class_count(labels) ? labels_class_name(labels, (size_t)id) : NULL;
}

#endif
