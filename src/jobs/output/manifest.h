/* The manifest: one line of JSON for each item. */
#ifndef JOBS_OUTPUT_MANIFEST_H
#define JOBS_OUTPUT_MANIFEST_H

#include "batch/task.h"

void manifest_format_line(struct buffer *out, const struct task *task);

#endif
