/*
 * What imgpre writes and later reads back. An input is tried as a record, as the index of some
 * shards, and as a sidecar with, after a NUL, its manifest.
 */
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "jobs/output/record.h"
#include "jobs/pack/other_parts.h"
#include "jobs/tensors/stack_copy.h"

enum { LARGEST_ARRAY = 4096 }; /* in bytes, and in rows */

static void put_file(const char *path, const void *data, size_t size)
{
    require(output_put(path, &(struct buffer){ .data = (void *)data, .size = size }, OUTPUT_ITEM,
                       NULL) == IMGPRE_OK);
}

static void require_same_text(const struct buffer *a, const struct buffer *b)
{
    require(strcmp(buffer_text(a), buffer_text(b)) == 0);
}

/* Reads the bytes as a record, and adds its lines to `lines`. */
static void copy_record(const void *data, size_t size, struct buffer *lines)
{
    struct record record = { 0 };

    buffer_add_text(&record.path, input_as_file(data, size));
    require(record_read(&record, NULL) == IMGPRE_OK);
    for (size_t i = 0; i < record.count; i++) {
        const struct record_entry *entry = &record.entries[i];
        const struct record_entry *first = record_find(&record, entry->stamp);

        require(first && first <= entry && first->stamp == entry->stamp);
        record_format(lines, entry);
    }
    record_close(&record);
}

static void try_record(const uint8_t *data, size_t size)
{
    struct buffer once = { 0 };
    struct buffer twice = { 0 };

    copy_record(data, size, &once);
    copy_record(buffer_text(&once), once.size, &twice);
    require_same_text(&once, &twice);
    buffer_free(&once);
    buffer_free(&twice);
}

static void try_shard_index(const uint8_t *data, size_t size)
{
    struct imgpre_error error = { 0 };
    struct shard_pattern pattern = { 0 };

    put_file("s.index.part-00001-of-00002.json", data, size);
    require(shard_pattern_parse(&pattern, "s-%d.tar", (struct part){ .count = 2 }, NULL) ==
            IMGPRE_OK);
    succeeded(other_parts_check(&pattern, &(struct shard_index){ 0 }, &error), &error);
    shard_pattern_free(&pattern);
}

static void require_readable_copy(const struct sidecar *sidecar, struct arena *arena)
{
    struct buffer text = { 0 };
    struct sidecar again;

    sidecar_format(&text, sidecar);
    require(sidecar_read(&again, input_as_file(text.data, text.size), arena, NULL) == IMGPRE_OK);
    require(strcmp(again.recipe, sidecar->recipe) == 0 && sidecars_share_classes(&again, sidecar) &&
            array_sets_equal(&again.arrays, &sidecar->arrays));
    buffer_free(&text);
}

/* A tensor of zeros, with the arrays that a sidecar promises. False if there can be none. */
static bool put_tensor(const char *path, const struct array_set *arrays)
{
    struct tensor_layout layout;
    struct buffer header = { 0 };

    for (int i = 0; i < arrays->count; i++) {
        const struct tensor_shape *shape = &arrays->at[i].shape;

        if (tensor_shape_bytes(shape, 0) > LARGEST_ARRAY || shape->sizes[0] > LARGEST_ARRAY)
            return false;
    }
    if (tensor_layout_of(&layout, TENSOR_SAFETENSORS, arrays, NULL) != IMGPRE_OK)
        return false;
    require(tensor_header_write(&header, TENSOR_SAFETENSORS, arrays, NULL) == IMGPRE_OK);
    put_file(path, header.data, header.size);
    buffer_free(&header);
    return truncate(path, (off_t)layout.size) == 0;
}

/* As merge and resize-bicubic do it. */
static enum imgpre_status copy_stack(struct tensor_input *input, struct stack *stack,
                                     struct imgpre_error *error)
{
    const struct array_set *arrays = &input->sidecar.arrays;
    const struct matrix move = matrix_translate(1, 2);
    struct sidecar sidecar = input->sidecar;
    struct stack_place place;

    TRY(stack_init(stack, "out.safetensors", TENSOR_SAFETENSORS, error));
    for (int i = 0; i < arrays->count; i++)
        TRY(stack_declare(stack, &arrays->at[i], error));
    TRY(stack_open(stack, 0, error));
    TRY(stack_adopt(stack, input, arrays, &move, &place, error));
    TRY(stack_copy_array(stack, &place, IMAGES_ARRAY, &input->file, input->name, error));
    return stack_publish(stack, &sidecar, error);
}

static void try_stack(const struct sidecar *sidecar, const uint8_t *manifest, size_t size)
{
    struct imgpre_error error = { 0 };
    struct tensor_input input;
    struct stack stack = { 0 };

    if (sidecar->arrays.count == 0 || !put_tensor("in.safetensors", &sidecar->arrays))
        return;
    put_file("in.safetensors.jsonl", manifest, size);
    if (succeeded(tensor_input_open(&input, "in.safetensors", NULL, NULL, &error), &error))
        succeeded(copy_stack(&input, &stack, &error), &error);
    stack_close(&stack);
    tensor_input_close(&input);
}

static void try_sidecar(const uint8_t *data, size_t size)
{
    const uint8_t *end = memchr(data, '\0', size);
    size_t length = end ? (size_t)(end - data) : size;
    struct imgpre_error error = { 0 };
    struct arena arena = { 0 };
    struct sidecar sidecar;

    put_file("in.safetensors.json", data, length);
    if (succeeded(sidecar_read(&sidecar, "in.safetensors.json", &arena, &error), &error)) {
        require_readable_copy(&sidecar, &arena);
        if (end)
            try_stack(&sidecar, end + 1, size - length - 1);
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_record(data, size);
    try_shard_index(data, size);
    try_sidecar(data, size);
    return 0;
}
