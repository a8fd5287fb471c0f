#include "jobs/tensors/stack_copy.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/size.h"
#include "jobs/tensors/manifest_reader.h"

enum { COPY_SIZE = 1 << 20 };

/*
 * Lines are edited as text, so that the rest of each keeps its very bytes. Within a JSON string
 * every quote follows a backslash, so no name can hold one of these.
 */
static const char row_key[] = ", \"row\": ";
static const char transform_key[] = ", \"transform\": ";

struct copy {
    struct output *manifest;
    const char *source;
    int64_t first_row;
    const struct matrix *move;
    struct buffer line;
};

static struct matrix read_transform(const cJSON *fields)
{
    const cJSON *rows = cJSON_GetObjectItemCaseSensitive(fields, "transform");
    struct matrix transform;

    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            transform.at[row][column] =
                cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetArrayItem(rows, row), column));
    }
    return transform;
}

/* Copies the text of a transform with other numbers in it, and gives what follows it. */
static const char *replace_numbers(struct buffer *out, const char *text,
                                   const struct matrix *values)
{
    for (int i = 0; i < 9; i++) {
        double value = values->at[i / 3][i % 3];
        size_t punctuation = strspn(text, "[], ");

        buffer_add(out, text, punctuation);
        buffer_add_text(out, isfinite(value) ? number_format(value).text : "null");
        text += punctuation + strcspn(text + punctuation, ",]");
    }
    return text;
}

static enum imgpre_status copy_line(void *context, const struct manifest_entry *entry,
                                    struct imgpre_error *error)
{
    struct copy *copy = context;
    const char *rest = entry->line;

    buffer_clear(&copy->line);
    if (entry->row >= 0) {
        const char *row = strstr(rest, row_key);

        if (!row)
            return fail(error, IMGPRE_ERR_DATA, "%s: it is not as imgpre wrote it", copy->source);
        row += strlen(row_key);
        buffer_add(&copy->line, rest, (size_t)(row - rest));
        buffer_printf(&copy->line, "%" PRId64, copy->first_row + entry->row);
        rest = row + strcspn(row, ",}");
    }

    const char *transform = copy->move ? strstr(rest, transform_key) : NULL;

    if (transform) {
        struct matrix moved = matrix_then(read_transform(entry->fields), *copy->move);

        transform += strlen(transform_key);
        buffer_add(&copy->line, rest, (size_t)(transform - rest));
        rest = replace_numbers(&copy->line, transform, &moved);
    }
    buffer_add_text(&copy->line, rest);
    TRY(buffer_status(&copy->line, error));
    return output_write(copy->manifest, copy->line.data, copy->line.size, error);
}

enum imgpre_status stack_copy_array(struct stack *stack, const struct stack_place *place,
                                    const char *name, const struct tensor_file *file,
                                    const char *path, struct imgpre_error *error)
{
    int64_t rows = file->shape.sizes[0];
    int64_t batch = (int64_t)min_size(tensor_file_batch(file, COPY_SIZE), rows);
    size_t size = size_mul((size_t)batch, tensor_shape_bytes(&file->shape, 1));

    if (size == 0)
        return IMGPRE_OK;

    void *piece = malloc(size);
    enum imgpre_status status = piece ? IMGPRE_OK : fail_memory(error);

    for (int64_t done = 0; done < rows && status == IMGPRE_OK; done += batch) {
        int64_t count = (int64_t)min_size(batch, rows - done);

        status = tensor_file_read(file, done, count, piece, error);
        if (status == IMGPRE_OK)
            status = stack_write(stack, place, name, done, count, piece, error);
        else
            error_prefix(error, "%s", path);
    }
    free(piece);
    return status;
}

/* With no stack, it only checks that the array is as the sidecar says. */
static enum imgpre_status copy_other_array(struct stack *stack, const struct stack_place *place,
                                           struct tensor_input *input,
                                           const struct named_array *wanted,
                                           struct imgpre_error *error)
{
    struct input_array array;
    enum imgpre_status status = tensor_input_open_array(input, wanted, &array, error);

    if (status == IMGPRE_OK && stack)
        status = stack_copy_array(stack, place, wanted->name, &array.file, array.name, error);
    source_free(&array.source);
    return status;
}

enum imgpre_status stack_adopt(struct stack *stack, struct tensor_input *input,
                               const struct array_set *arrays, const struct matrix *move,
                               struct stack_place *place, struct imgpre_error *error)
{
    int64_t results =
        tensor_input_is_stack(input) ? input->sidecar.results : input->file.shape.sizes[0];

    /* The stack reserves space for whatever it is told. */
    for (int i = 1; i < arrays->count; i++)
        TRY(copy_other_array(NULL, NULL, input, &arrays->at[i], error));
    TRY(stack_add(stack, arrays, results, place, error));
    for (int i = 1; i < arrays->count && results > 0; i++)
        TRY(copy_other_array(stack, place, input, &arrays->at[i], error));
    if (!stack_has(stack, STACK_MANIFEST))
        return IMGPRE_OK;

    struct copy copy = { .manifest = &stack->outputs[STACK_MANIFEST],
                         .source = tensor_input_path(input, STACK_MANIFEST),
                         .first_row = place->result,
                         .move = move };
    enum imgpre_status status = manifest_read(input, copy_line, &copy, error);

    buffer_free(&copy.line);
    return status;
}
