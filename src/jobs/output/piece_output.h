/* Writing the bytes of a sample's piece, in bounded memory. For `store`. */
#ifndef JOBS_OUTPUT_PIECE_OUTPUT_H
#define JOBS_OUTPUT_PIECE_OUTPUT_H

#include "batch/task.h"
#include "jobs/output/output.h"

enum imgpre_status piece_write(struct task *task, const struct piece *piece, struct output *output);

/* Opens, writes and publishes. */
enum imgpre_status piece_put(struct task *task, const struct piece *piece, const char *path,
                             unsigned flags);

#endif
