/*
 * A tensor of many samples, being written, with the files that stand beside it. Its sidecar is
 * removed first and published last: where that stands, rows, labels and manifest agree.
 */
#ifndef JOBS_STACK_STACK_H
#define JOBS_STACK_STACK_H

#include "jobs/output/output.h"
#include "jobs/output/sidecar.h"

enum stack_file { STACK_TENSOR, STACK_LABELS, STACK_MANIFEST, STACK_SIDECAR, STACK_FILES };

/* Zero it, and call stack_name. */
struct stack {
    struct buffer paths[STACK_FILES];
    bool is_stream; /* then nothing stands beside it */
    bool is_bare;   /* set this if there is nothing to say about the tensor: the same holds then */
    struct tensor_header header;
    bool has_labels;

    struct output outputs[STACK_FILES];
    struct output spool; /* for a stream whose header must wait for the count */
    size_t header_size, row_size;
    struct buffer labels; /* of int64_t */
};

/* The shape of `rows` such results. */
struct tensor_shape stack_shape(const struct imgpre_result *result, int64_t rows);

/* In dtype too. */
bool tensor_shapes_equal(const struct tensor_shape *a, const struct tensor_shape *b);

/* Adds the path of one of the files of the tensor at `path`. */
void stack_file_path(struct buffer *out, const char *path, enum stack_file file);

/* Works out the paths, and touches nothing. Call stack_close whatever the result. */
enum imgpre_status stack_name(struct stack *stack, const char *path, enum tensor_format format,
                              bool has_labels, struct imgpre_error *error);

/* True if that file is one of this stack's. */
bool stack_has(const struct stack *stack, enum stack_file file);

static inline const char *stack_path(const struct stack *stack, enum stack_file file)
{
    return buffer_text(&stack->paths[file]);
}

/*
 * x.npy, x.raw and x.bin share x.labels.npy. Fails if another of them stands there, made from other
 * `inputs` (see batch_inputs_hash), and so would get labels that are not those of its rows.
 */
enum imgpre_status stack_protect_labels(const struct stack *stack, uint64_t inputs,
                                        struct imgpre_error *error);

/* The caller writes the manifest's lines to outputs[STACK_MANIFEST], if that is open. */
enum imgpre_status stack_open(struct stack *stack, unsigned output_flags,
                              struct imgpre_error *error);

/* Fixes the dtype and every axis but the first. Call it once, before the first row. */
enum imgpre_status stack_set_shape(struct stack *stack, const struct tensor_shape *shape,
                                   struct imgpre_error *error);

/* Gives the next row's number. The label is ignored if there are none. */
int64_t stack_add_row(struct stack *stack, int64_t label);

/* The same for many rows. `labels` may be NULL if the stack has none. */
int64_t stack_add_rows(struct stack *stack, int64_t count, const int64_t *labels);

/* True if rows must be written in order and one at a time; otherwise threads may write at once. */
bool stack_needs_order(const struct stack *stack);

enum imgpre_status stack_write_rows(struct stack *stack, int64_t first, int64_t count,
                                    const void *data, struct imgpre_error *error);

/* Fills in the sidecar's shape, and publishes every file. */
enum imgpre_status stack_publish(struct stack *stack, struct sidecar *sidecar,
                                 struct imgpre_error *error);

/* True if the files that `sidecar` describes are all there, and the tensor has its full size. */
bool stack_is_complete(const struct stack *stack, const struct sidecar *sidecar);

void stack_close(struct stack *stack);

#endif
