#include "steps/tensor/side_arrays.h"

#include <stdio.h>
#include <string.h>

#include "base/dtype.h"
#include "base/suggest.h"

/* Writes whole numbers in an array's dtype. */
struct pen {
    enum imgpre_dtype dtype;
    void *data;
    size_t at;
};

static void repeat(struct pen *pen, int64_t value, int64_t times)
{
    size_t first = pen->at;
    size_t count = (size_t)times;

    pen->at += count;
    if (pen->dtype == IMGPRE_I64) {
        int64_t *run = (int64_t *)pen->data + first;

#pragma omp simd
        for (size_t i = 0; i < count; i++)
            run[i] = value;
    } else if (pen->dtype == IMGPRE_I32) {
        for (size_t i = 0; i < count; i++)
            ((int32_t *)pen->data)[first + i] = (int32_t)value;
    } else {
        for (size_t i = 0; i < count; i++)
            ((float *)pen->data)[first + i] = (float)value;
    }
}

static void put(struct pen *pen, int64_t value)
{
    repeat(pen, value, 1);
}

static void put_size(struct pen *pen, struct extent size)
{
    put(pen, size.height);
    put(pen, size.width);
}

static void source_size(struct pen *pen, const struct arrangement *arrangement)
{
    put_size(pen, arrangement->source);
}

static void image_size(struct pen *pen, const struct arrangement *arrangement)
{
    put_size(pen, arrangement->image);
}

static void grid_size(struct pen *pen, const struct arrangement *arrangement)
{
    put_size(pen, (struct extent){ arrangement->columns, arrangement->rows });
}

static void grid_size_in_time(struct pen *pen, const struct arrangement *arrangement)
{
    put(pen, 1);
    grid_size(pen, arrangement);
}

static void split_rows(struct pen *pen, const struct arrangement *arrangement)
{
    put(pen, arrangement->pieces > 1 ? arrangement->rows : 0);
}

static void split_columns(struct pen *pen, const struct arrangement *arrangement)
{
    put(pen, arrangement->pieces > 1 ? arrangement->columns : 0);
}

/* Counts the grids that fit the slots from 1, by rows and then by columns. */
static void grid_number(struct pen *pen, const struct arrangement *arrangement)
{
    int64_t number = arrangement->columns;

    for (int rows = 1; rows < arrangement->rows; rows++)
        number += arrangement->slots / rows;
    put(pen, number);
}

static void piece_count(struct pen *pen, const struct arrangement *arrangement)
{
    put(pen, arrangement->pieces);
}

static void token_count(struct pen *pen, const struct arrangement *arrangement)
{
    int64_t pool = arrangement->tensorize->patch_pool;

    put(pen, arrangement->pieces / (pool * pool));
}

static void zero(struct pen *pen, const struct arrangement *arrangement)
{
    (void)arrangement;
    put(pen, 0);
}

static void one(struct pen *pen, const struct arrangement *arrangement)
{
    (void)arrangement;
    put(pen, 1);
}

static void slot_mask(struct pen *pen, const struct arrangement *arrangement)
{
    repeat(pen, 1, arrangement->pieces);
    repeat(pen, 0, arrangement->slots - arrangement->pieces);
}

static void pixel_mask(struct pen *pen, const struct arrangement *arrangement)
{
    struct rect content = arrangement->content;
    int64_t width = arrangement->piece.width;
    int64_t height = arrangement->piece.height;

    for (int64_t piece = 0; piece < arrangement->pieces; piece++) {
        repeat(pen, 0, content.y * width);
        for (int y = 0; y < content.height; y++) {
            repeat(pen, 0, content.x);
            repeat(pen, 1, content.width);
            repeat(pen, 0, width - rect_right(content));
        }
        repeat(pen, 0, (height - rect_bottom(content)) * width);
    }
    repeat(pen, 0, (arrangement->slots - arrangement->pieces) * width * height);
}

static void attention_mask(struct pen *pen, const struct arrangement *arrangement)
{
    (arrangement->form == FORM_PATCHES ? slot_mask : pixel_mask)(pen, arrangement);
}

static void positions(struct pen *pen, const struct arrangement *arrangement)
{
    repeat(pen, -1, 2 * arrangement->slots);
    for (int row = 0; row < arrangement->rows; row++) {
        for (int column = 0; column < arrangement->columns; column++) {
            pen->at = 2 * patch_slot(arrangement, column, row);
            put(pen, column);
            put(pen, row);
        }
    }
}

/* What an array has `length` numbers for. With a length of 0 there is one, and no axis for it. */
enum side_array_scope {
    EACH_IMAGE,
    EACH_SLOT,
    EACH_PIXEL,
    EACH_TOKEN /* a patch, or else a pixel */
};

struct side_array_kind {
    const char *name;
    void (*write)(struct pen *pen, const struct arrangement *arrangement);
    enum side_array_scope scope;
    int length;
    bool needs_patches;
};

static const struct side_array_kind kinds[] = {
    { "aspect_ratio_ids", grid_number, EACH_IMAGE, 1 },
    { "aspect_ratio_mask", slot_mask, EACH_SLOT },
    { "aspect_ratios", grid_size, EACH_IMAGE, 2 },
    { "batch_num_images", one, EACH_IMAGE },
    { "cols", split_columns, EACH_IMAGE, 1 },
    { "image_grid_thw", grid_size_in_time, EACH_IMAGE, 3 },
    { "image_position_ids", positions, EACH_SLOT, 2, .needs_patches = true },
    { "image_sizes", image_size, EACH_IMAGE, 2 },
    { "num_crops", zero, EACH_IMAGE },
    { "num_patches", piece_count, EACH_IMAGE },
    { "num_soft_tokens_per_image", token_count, EACH_IMAGE, .needs_patches = true },
    { "num_tiles", piece_count, EACH_IMAGE, 1 },
    { "original_sizes", source_size, EACH_IMAGE, 2 },
    { "pixel_attention_mask", attention_mask, EACH_TOKEN },
    { "pixel_mask", pixel_mask, EACH_PIXEL },
    { "reshaped_input_sizes", image_size, EACH_IMAGE, 2 },
    { "rows", split_rows, EACH_IMAGE, 1 },
    { "spatial_shapes", grid_size, EACH_IMAGE, 2 },
};

static enum imgpre_status find_kind(const char *name, const struct side_array_kind **kind,
                                    struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = name };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        *kind = &kinds[i];
        if (strcmp(name, kinds[i].name) == 0)
            return IMGPRE_OK;
        suggestion_offer(&nearest, kinds[i].name);
    }
    if (nearest.best)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--arrays: '%s' is unknown; did you mean '%s'?",
                    name, nearest.best);
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "--arrays: '%s' is unknown; imgpre-formats(5) lists the names", name);
}

/* `word` is NAME or NAME:DTYPE. */
static enum imgpre_status add_array(struct tensorize *tensorize, char *word,
                                    struct imgpre_error *error)
{
    struct side_array array = { .dtype = IMGPRE_I64 };
    char *colon = strchr(word, ':');

    if (colon) {
        *colon = '\0';
        if (!dtype_from_name(colon + 1, &array.dtype) ||
            (array.dtype != IMGPRE_I64 && array.dtype != IMGPRE_I32 && array.dtype != IMGPRE_F32))
            return fail(error, IMGPRE_ERR_ARGUMENT, "--arrays: '%s' is not one of i64|i32|f32",
                        colon + 1);
    }
    TRY(find_kind(word, &array.kind, error));
    if (array.kind->needs_patches && !tensorize->patch)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--arrays: %s needs --patch", word);
    for (int i = 0; i < tensorize->side_array_count; i++) {
        if (tensorize->side_arrays[i].kind == array.kind)
            return fail(error, IMGPRE_ERR_ARGUMENT, "--arrays: %s is named twice", word);
    }
    if (tensorize->side_array_count == MAX_SIDE_ARRAYS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--arrays takes at most %d names", MAX_SIDE_ARRAYS);
    tensorize->side_arrays[tensorize->side_array_count++] = array;
    return IMGPRE_OK;
}

enum imgpre_status side_arrays_parse(struct tensorize *tensorize, struct imgpre_error *error)
{
    const char *text = tensorize->side_arrays_text;

    if (!text || strcmp(text, "none") == 0)
        return IMGPRE_OK;
    for (;;) {
        int length = (int)min_size(strcspn(text, ","), INT16_MAX);
        char word[64];

        snprintf(word, sizeof word, "%.*s", length, text);
        TRY(add_array(tensorize, word, error));
        if (text[length] == '\0')
            return IMGPRE_OK;
        text += length + 1;
    }
}

struct named_array side_array_describe(const struct side_array *array,
                                       const struct arrangement *arrangement)
{
    const struct side_array_kind *kind = array->kind;
    struct extent piece = arrangement->piece;
    struct tensor_shape inner = { array->dtype, kind->length ? 1 : 0, { kind->length } };

    if (kind->scope == EACH_IMAGE)
        return (struct named_array){ kind->name,
                                     { array->dtype, 1 + inner.rank, { 1, kind->length } } };
    if (kind->scope == EACH_PIXEL ||
        (kind->scope == EACH_TOKEN && arrangement->form != FORM_PATCHES))
        inner = (struct tensor_shape){ array->dtype, 2, { piece.height, piece.width } };
    return array_of_slots(arrangement, kind->name, &inner);
}

void side_array_write(const struct side_array *array, const struct arrangement *arrangement,
                      void *data)
{
    array->kind->write(&(struct pen){ array->dtype, data }, arrangement);
}
