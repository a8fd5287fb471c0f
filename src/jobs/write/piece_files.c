#include "jobs/write/piece_files.h"

#include <stdio.h>
#include <string.h>

#include "jobs/output/piece_output.h"

enum { ENDING_SIZE = 256 };

/* What follows the stem in the name of the file of a piece that is not the image; NULL if none. */
static const char *ending_of(const struct piece *piece, enum tensor_format format,
                             char text[static ENDING_SIZE])
{
    if (piece->ending)
        return piece->ending;
    /* A file for each label would double the folder. They are in the manifest. */
    if (format == TENSOR_SAFETENSORS || strcmp(piece->array.name, LABELS_ARRAY) == 0)
        return NULL;
    snprintf(text, ENDING_SIZE, "%s.npy", piece->array.name);
    return text;
}

static enum imgpre_status add_file(struct task *task, const struct result *result, size_t piece,
                                   const struct buffer *path)
{
    const struct piece_file file = { sample_keep_text(&task->sample, buffer_text(path)), result,
                                     piece };

    buffer_add(&task->data, &file, sizeof file);
    return file.path ? buffer_status(&task->data, &task->error) : fail_memory(&task->error);
}

static enum imgpre_status list_result(struct task *task, struct result *result,
                                      const struct placement *placement, enum tensor_format format,
                                      struct buffer *path)
{
    size_t prefix = placement_start(placement, path);

    TRY(buffer_status(path, &task->error));
    TRY(placement_piece_path(placement, &task->item, result->suffix, NULL, path, &task->error));
    TRY(add_file(task, result, 0, path));
    result->output = placement->batch->options->in_place
                         ? task->item.name
                         : piece_file_at(task, piece_file_count(task) - 1)->path + prefix;

    for (size_t i = 1; i < result->piece_count; i++) {
        char text[ENDING_SIZE];
        const char *ending = ending_of(sample_piece(&task->sample, result, i), format, text);

        if (!ending)
            continue;
        TRY(placement_piece_path(placement, &task->item, result->suffix, ending, path,
                                 &task->error));
        TRY(add_file(task, result, i, path));
    }
    return IMGPRE_OK;
}

enum imgpre_status piece_files_list(struct task *task, const struct placement *placement,
                                    enum tensor_format format)
{
    enum imgpre_status status = IMGPRE_OK;
    struct buffer path = { 0 };

    buffer_clear(&task->data);
    for (size_t i = 0; i < task->sample.result_count && status == IMGPRE_OK; i++)
        status = list_result(task, sample_result(&task->sample, i), placement, format, &path);
    buffer_free(&path);
    return status;
}

enum imgpre_status piece_files_compare(struct task *task, bool *are_there)
{
    struct spool *spool = &task->sample.spool;

    TRY(spool_finish(spool, &task->error));
    *are_there = true;
    for (size_t i = 0; i < piece_file_count(task) && *are_there; i++) {
        const struct piece_file *file = piece_file_at(task, i);
        const struct piece *piece = sample_piece(&task->sample, file->result, file->piece);

        *are_there = piece->ending &&
                     source_equals_file(&spool->source, piece->offset, piece->size, file->path);
    }
    return IMGPRE_OK;
}

static enum imgpre_status write_arrays(struct task *task, const struct array_set *set,
                                       const struct piece *const *pieces, enum tensor_format format,
                                       struct output *output)
{
    struct buffer header = { 0 };
    int order[MAX_ARRAYS];
    int count = tensor_file_order(format, set, order);
    enum imgpre_status status = tensor_header_write(&header, format, set, &task->error);

    if (status == IMGPRE_OK)
        status = output_write(output, header.data, header.size, &task->error);
    for (int i = 0; i < count && status == IMGPRE_OK; i++)
        status = piece_write(task, pieces[order[i]], output);
    buffer_free(&header);
    return status;
}

enum imgpre_status piece_file_write(struct task *task, const struct piece_file *file,
                                    enum tensor_format format, struct output *output)
{
    const struct piece *piece = sample_piece(&task->sample, file->result, file->piece);
    const struct piece *pieces[MAX_ARRAYS];
    struct array_set set;

    if (piece->ending)
        return piece_write(task, piece, output);
    if (file->piece > 0)
        return write_arrays(task, &(struct array_set){ 1, { piece->array } }, &piece, TENSOR_NPY,
                            output);
    TRY(sample_list_arrays(&task->sample, file->result, &set, pieces, &task->error));
    return write_arrays(task, &set, pieces, format, output);
}
