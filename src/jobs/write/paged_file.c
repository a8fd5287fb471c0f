#include "jobs/write/paged_file.h"

#include <string.h>

bool format_has_pages(const struct image_format *format)
{
    return format && strcmp(format->name, "tiff") == 0;
}

enum imgpre_status paged_file_open(struct paged_file *file, const char *path, unsigned flags,
                                   size_t expected_pages, struct imgpre_error *error)
{
    file->joiner = (struct tiff_joiner){ &file->output.sink, expected_pages };
    return output_open(&file->output, path, flags, error);
}

static enum imgpre_status blame_file(const struct paged_file *file, enum imgpre_status status,
                                     struct imgpre_error *error)
{
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", buffer_text(&file->output.path));
    return output_blame(&file->output, status, error);
}

enum imgpre_status paged_file_add(struct paged_file *file, struct task *task)
{
    struct sample *sample = &task->sample;
    struct span page;

    TRY(sample_read(sample, sample_piece(sample, sample_result(sample, 0), 0), &page,
                    &task->error));
    return blame_file(file, tiff_joiner_add(&file->joiner, page, &task->error), &task->error);
}

enum imgpre_status paged_file_finish(struct paged_file *file, struct imgpre_error *error)
{
    return blame_file(file, tiff_joiner_finish(&file->joiner, error), error);
}
