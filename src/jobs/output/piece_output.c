#include "jobs/output/piece_output.h"

enum imgpre_status piece_write(struct task *task, const struct piece *piece, struct output *output)
{
    struct span bytes;

    for (uint64_t done = 0; done < piece->size; done += bytes.size) {
        TRY(sample_read_some(&task->sample, piece, done, &bytes, &task->error));
        TRY(output_write(output, bytes.data, bytes.size, &task->error));
    }
    return IMGPRE_OK;
}

enum imgpre_status piece_put(struct task *task, const struct piece *piece, const char *path,
                             unsigned flags)
{
    struct output output;

    TRY(output_open(&output, path, flags, &task->error));
    return output_finish(&output, piece_write(task, piece, &output), &task->error);
}
