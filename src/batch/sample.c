#include "batch/sample.h"

#include <stdalign.h>
#include <string.h>

#include "base/size.h"

void sample_open(struct sample *sample, const char *spool_folder)
{
    sample_close(sample);
    spool_open(&sample->spool, spool_folder);
}

void sample_close(struct sample *sample)
{
    sample->result_count = 0;
    spool_close(&sample->spool);
    buffer_clear(&sample->results);
    buffer_trim(&sample->results);
    buffer_clear(&sample->pieces);
    buffer_trim(&sample->pieces);
    buffer_clear(&sample->side_files);
    buffer_trim(&sample->side_files);
    sample->annotated = (struct annotated){ 0 };
    arena_reset(&sample->arena);
}

void sample_free(struct sample *sample)
{
    spool_free(&sample->spool);
    buffer_free(&sample->results);
    buffer_free(&sample->pieces);
    buffer_free(&sample->side_files);
    arena_free(&sample->arena);
    sample->result_count = 0;
}

size_t sample_capacity(const struct sample *sample)
{
    return sample->spool.memory.capacity + sample->results.capacity + sample->pieces.capacity;
}

const char *sample_keep_text(struct sample *sample, const char *text)
{
    return *text ? arena_text(&sample->arena, text, strlen(text)) : "";
}

enum imgpre_status sample_add_result(struct sample *sample, const char *suffix,
                                     struct matrix transform, struct imgpre_error *error)
{
    /* One result's arrays are in memory together anyway, so only earlier ones are moved out. */
    TRY(sink_make_room(&sample->spool.sink, 0, error));

    const struct result result = { .suffix = sample_keep_text(sample, suffix),
                                   .transform = transform,
                                   .first_piece = sample->pieces.size / sizeof(struct piece),
                                   .row = -1 };

    buffer_add(&sample->results, &result, sizeof result);
    if (!result.suffix || sample->results.failed)
        return fail_memory(error);
    sample->result_count++;
    return IMGPRE_OK;
}

static enum imgpre_status add_piece(struct sample *sample, const struct piece *piece,
                                    struct imgpre_error *error)
{
    buffer_add(&sample->pieces, piece, sizeof *piece);
    TRY(buffer_status(&sample->pieces, error));
    sample_result(sample, sample->result_count - 1)->piece_count++;
    return IMGPRE_OK;
}

enum imgpre_status sample_add_arrays(struct sample *sample, const struct array_set *set,
                                     void *data[MAX_ARRAYS], struct imgpre_error *error)
{
    size_t starts[MAX_ARRAYS];
    size_t size = 0;
    void *room;

    for (int i = 0; i < set->count; i++) {
        starts[i] = size_round_up(size, alignof(max_align_t));
        size = size_add(starts[i], tensor_shape_bytes(&set->at[i].shape, 0));
    }
    TRY(spool_extend(&sample->spool, size, alignof(max_align_t), &room, error));
    for (int i = 0; i < set->count; i++) {
        const struct piece piece = { .array = set->at[i],
                                     .offset = sample->spool.sink.size - size + starts[i],
                                     .size = tensor_shape_bytes(&set->at[i].shape, 0) };

        data[i] = (char *)room + starts[i];
        TRY(add_piece(sample, &piece, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status sample_add_array(struct sample *sample, const struct named_array *array,
                                    const void *data, struct imgpre_error *error)
{
    const struct array_set set = { 1, { *array } };
    size_t size = tensor_shape_bytes(&array->shape, 0);
    void *room[MAX_ARRAYS];

    TRY(sample_add_arrays(sample, &set, room, error));
    if (size > 0)
        memcpy(room[0], data, size);
    return IMGPRE_OK;
}

enum imgpre_status sample_end_file(struct sample *sample, const char *ending, uint64_t start,
                                   struct imgpre_error *error)
{
    const struct piece piece = { .ending = sample_keep_text(sample, ending),
                                 .offset = start,
                                 .size = sample->spool.sink.size - start };

    return piece.ending ? add_piece(sample, &piece, error) : fail_memory(error);
}

enum imgpre_status sample_end_side_file(struct sample *sample, const char *path, uint64_t start,
                                        struct imgpre_error *error)
{
    const struct side_file file = { path,
                                    { .offset = start, .size = sample->spool.sink.size - start } };

    buffer_add(&sample->side_files, &file, sizeof file);
    return buffer_status(&sample->side_files, error);
}

enum imgpre_status sample_add_file(struct sample *sample, const char *ending, struct span bytes,
                                   struct imgpre_error *error)
{
    uint64_t start = sample->spool.sink.size;

    TRY(sink_write(&sample->spool.sink, bytes.data, bytes.size, error));
    return sample_end_file(sample, ending, start, error);
}

enum imgpre_status sample_write_source(struct sample *sample, struct source *source,
                                       struct imgpre_error *error)
{
    struct span bytes;
    void *room;

    /* One allocation and one read, unless it is too large to wait in memory. */
    if (source->size <= SPILL_SIZE) {
        TRY(spool_extend(&sample->spool, (size_t)source->size, 1, &room, error));
        return source_read(source, 0, room, (size_t)source->size, error);
    }
    for (uint64_t done = 0; done < source->size; done += bytes.size) {
        TRY(source_peek(source, done, 1, &bytes, error));
        TRY(sink_write(&sample->spool.sink, bytes.data, bytes.size, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status sample_copy_file(struct sample *sample, const char *ending,
                                    struct source *source, struct imgpre_error *error)
{
    uint64_t start = sample->spool.sink.size;

    TRY(sample_write_source(sample, source, error));
    return sample_end_file(sample, ending, start, error);
}

enum imgpre_status sample_list_arrays(const struct sample *sample, const struct result *result,
                                      struct array_set *set, const struct piece *pieces[MAX_ARRAYS],
                                      struct imgpre_error *error)
{
    set->count = 0;
    for (size_t i = 0; i < result->piece_count; i++) {
        const struct piece *piece = sample_piece(sample, result, i);

        if (piece->ending)
            continue;
        TRY(array_set_add(set, &piece->array, error));
        pieces[set->count - 1] = piece;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_part(struct sample *sample, const struct piece *piece,
                                    uint64_t start, size_t wanted, struct span *bytes,
                                    struct imgpre_error *error)
{
    TRY(source_peek(&sample->spool.source, piece->offset + start, wanted, bytes, error));
    bytes->size = min_size(bytes->size, (size_t)(piece->size - start));
    return IMGPRE_OK;
}

enum imgpre_status sample_read(struct sample *sample, const struct piece *piece, struct span *bytes,
                               struct imgpre_error *error)
{
    return read_part(sample, piece, 0, (size_t)piece->size, bytes, error);
}

enum imgpre_status sample_read_some(struct sample *sample, const struct piece *piece,
                                    uint64_t start, struct span *bytes, struct imgpre_error *error)
{
    return read_part(sample, piece, start, 1, bytes, error);
}
