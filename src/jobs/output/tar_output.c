#include "jobs/output/tar_output.h"

enum imgpre_status tar_output_open(struct tar_output *tar, const char *path, unsigned flags,
                                   struct imgpre_error *error)
{
    TRY(output_open(&tar->output, path, flags, error));
    return tar_writer_open(&tar->writer, &tar->output.sink, error);
}

enum imgpre_status tar_output_add(struct tar_output *tar, const char *name, struct span bytes,
                                  bool is_companion, struct imgpre_error *error)
{
    TRY(output_blame(&tar->output, tar_writer_add(&tar->writer, name, bytes, is_companion, error),
                     error));
    return tar->output.temporary.is_listed ? IMGPRE_OK : output_flush(&tar->output, error);
}

enum imgpre_status tar_output_publish(struct tar_output *tar, struct imgpre_error *error)
{
    TRY(output_blame(&tar->output, tar_writer_finish(&tar->writer, error), error));
    tar_writer_close(&tar->writer);
    return output_publish(&tar->output, error);
}

void tar_output_discard(struct tar_output *tar)
{
    tar_writer_close(&tar->writer);
    output_discard(&tar->output);
}
