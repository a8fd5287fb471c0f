#include "batch/loader/tray.h"

#include <string.h>

/* The first of a result's offsets is the last of those before it. */
static void gather_offsets(struct buffer *gathered, const int64_t *offsets)
{
    int64_t end = 0;

    if (gathered->size == 0)
        buffer_add(gathered, &end, sizeof end);
    else
        memcpy(&end, (char *)gathered->data + gathered->size - sizeof end, sizeof end);
    end += offsets[1];
    buffer_add(gathered, &end, sizeof end);
}

static enum imgpre_status gather(struct tray_array *to, const struct named_array *array,
                                 const void *data, struct imgpre_error *error)
{
    size_t size = tensor_shape_bytes(&array->shape, 0);

    if (array->offsets_of)
        gather_offsets(&to->gathered, data);
    else if (size > 0)
        buffer_add(&to->gathered, data, size);
    if (array->is_ragged)
        buffer_add(&to->row_sizes, &size, sizeof size);
    TRY(buffer_status(&to->gathered, error));
    return buffer_status(&to->row_sizes, error);
}

enum imgpre_status tray_add(struct tray *tray, const struct row *row, struct imgpre_error *error)
{
    if (tray->count == 0) {
        tray->arrays = row->arrays;
        tray->size = row->size;
    } else {
        TRY(array_set_join(&tray->arrays, &row->arrays, error));
    }
    for (int i = 0; i < row->arrays.count; i++) {
        size_t size = tensor_shape_bytes(&row->arrays.at[i].shape, 0);
        char *memory = tray->at[i].memory;

        if (!memory)
            TRY(gather(&tray->at[i], &row->arrays.at[i], row->data[i], error));
        else if (memory + tray->count * size != row->data[i])
            memcpy(memory + tray->count * size, row->data[i], size);
    }
    for (int i = 0; i < ROW_TEXTS; i++)
        buffer_add(&tray->texts, row->texts[i], strlen(row->texts[i]) + 1);
    tray->count++;
    return buffer_status(&tray->texts, error);
}

static void pad_rows(const struct tray_array *array, const struct tensor_shape *shape)
{
    const size_t *sizes = array->row_sizes.data;
    size_t longest = tensor_shape_bytes(shape, 1);
    const char *from = array->gathered.data;
    char *to = array->memory;

    for (int64_t row = 0; row < shape->sizes[0]; row++) {
        memcpy(to, from, sizes[row]);
        memset(to + sizes[row], 0, longest - sizes[row]);
        from += sizes[row];
        to += longest;
    }
}

void tray_finish(const struct tray *tray)
{
    for (int i = 0; i < tray->arrays.count; i++) {
        const struct tray_array *array = &tray->at[i];

        if (array->row_sizes.size)
            pad_rows(array, &tray->arrays.at[i].shape);
        else if (array->gathered.size)
            memcpy(array->memory, array->gathered.data, array->gathered.size);
    }
}

void tray_clear(struct tray *tray)
{
    tray->count = 0;
    buffer_clear(&tray->texts);
    for (int i = 0; i < MAX_ARRAYS; i++) {
        buffer_clear(&tray->at[i].gathered);
        buffer_clear(&tray->at[i].row_sizes);
    }
}

void tray_free(struct tray *tray)
{
    buffer_free(&tray->texts);
    for (int i = 0; i < MAX_ARRAYS; i++) {
        buffer_free(&tray->at[i].gathered);
        buffer_free(&tray->at[i].row_sizes);
    }
}
