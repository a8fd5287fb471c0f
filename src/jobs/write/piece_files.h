/* The files that a task's results become in a folder or a tar. They are listed in task->data. */
#ifndef JOBS_WRITE_PIECE_FILES_H
#define JOBS_WRITE_PIECE_FILES_H

#include "jobs/output/output.h"
#include "jobs/output/placement.h"
#include "tensor/files/tensor_file.h"

struct piece_file {
    const char *path;
    const struct result *result;
    size_t piece;  /* a result's first array brings all that its format can hold */
    uint64_t size; /* once it is written */
};

/* For `process`, once the sample is made. Also tells each result its output. */
enum imgpre_status piece_files_list(struct task *task, const struct placement *placement,
                                    enum tensor_format format);

static inline size_t piece_file_count(const struct task *task)
{
    return task->data.size / sizeof(struct piece_file);
}

static inline struct piece_file *piece_file_at(const struct task *task, size_t index)
{
    return (struct piece_file *)task->data.data + index;
}

/* For `process` too: whether each is a file piece, which stands there with the same bytes. */
enum imgpre_status piece_files_compare(struct task *task, bool *are_there);

/* For `store`: writes the file's bytes. */
enum imgpre_status piece_file_write(struct task *task, const struct piece_file *file,
                                    enum tensor_format format, struct output *output);

#endif
