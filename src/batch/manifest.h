/* The manifest: one line of JSON for each item. */
#ifndef BATCH_MANIFEST_H
#define BATCH_MANIFEST_H

#include "batch/task.h"

void manifest_format_line(struct buffer *out, const struct task *task);

#endif
