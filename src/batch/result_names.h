/* The names of results, for what must refer to an image or mirror its name in another folder. */
#ifndef BATCH_RESULT_NAMES_H
#define BATCH_RESULT_NAMES_H

#include "batch/batch.h"

/* The last result's name as a file in an output folder. It lasts as long as the sample. */
enum imgpre_status task_name_result(struct task *task, const struct batch *batch,
                                    const char **name);

/*
 * As sample_end_file, but the file goes below `folder`, under that name with this ending, whatever
 * becomes of the result's pieces.
 */
enum imgpre_status task_end_side_file(struct task *task, const struct batch *batch,
                                      const char *folder, const char *ending, uint64_t start);

#endif
