/* The manifest: one line of JSON for each result, and for each item that gave none. */
#ifndef JOBS_OUTPUT_MANIFEST_H
#define JOBS_OUTPUT_MANIFEST_H

#include "batch/task.h"

static inline size_t manifest_line_count(const struct task *task)
{
    return task->status == IMGPRE_OK ? max_size(task->sample.result_count, 1) : 1;
}

void manifest_format_lines(struct buffer *out, const struct task *task);

#endif
