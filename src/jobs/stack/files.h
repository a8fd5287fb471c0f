/* A stack's state, and the names of its files. */
#ifndef JOBS_STACK_FILES_H
#define JOBS_STACK_FILES_H

#include "jobs/output/lock.h"
#include "jobs/output/output.h"
#include "tensor/files/tensor_file.h"

/* Array i is file i. A .safetensors file holds them all, so there only the first is a file. */
enum stack_file { STACK_TENSOR, STACK_MANIFEST = MAX_ARRAYS, STACK_SIDECAR, STACK_FILES };

/* Zero it, and call stack_init. */
struct stack {
    struct buffer paths[STACK_FILES];
    enum tensor_format format;
    bool is_stream; /* then nothing stands beside it */
    bool is_bare;   /* set this if there is nothing to say about the tensor: the same holds then */
    int64_t expected_results; /* a guess that may be set; it never changes the files */

    struct array_set arrays; /* with the rows so far */
    int64_t results;

    struct lock lock;
    unsigned output_flags;
    struct output outputs[STACK_FILES];
    struct output spools[MAX_ARRAYS];    /* for an array whose place must wait for the counts */
    uint64_t starts[MAX_ARRAYS];         /* of each array's data, in its file or spool */
    uint64_t ends[MAX_ARRAYS];           /* of its rows so far */
    struct buffer row_sizes[MAX_ARRAYS]; /* of a ragged array: a size_t for each row */
};

/* Add the paths of what stands beside the tensor at `path`: its manifest or sidecar, an array. */
void stack_file_path(struct buffer *out, const char *path, enum stack_file file);
void stack_array_path(struct buffer *out, const char *path, const char *name);

/* Works out the paths, and touches nothing. Call stack_close whatever the result. */
enum imgpre_status stack_init(struct stack *stack, const char *path, enum tensor_format format,
                              struct imgpre_error *error);

/* Names an array, the pixels first. Its shape holds only if no result comes. */
enum imgpre_status stack_declare(struct stack *stack, const struct named_array *array,
                                 struct imgpre_error *error);

/* True if that file is one of this stack's. */
bool stack_has(const struct stack *stack, enum stack_file file);

static inline const char *stack_path(const struct stack *stack, enum stack_file file)
{
    return buffer_text(&stack->paths[file]);
}

void stack_close(struct stack *stack);

#endif
