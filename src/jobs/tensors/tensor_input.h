/* A tensor file that a command reads, and what the files beside it say. Messages name the file. */
#ifndef JOBS_TENSORS_TENSOR_INPUT_H
#define JOBS_TENSORS_TENSOR_INPUT_H

#include "items/observer.h"
#include "jobs/output/guard.h"
#include "jobs/stack/stack.h"

/* A zeroed input is closed. It must not move while it is open. */
struct tensor_input {
    const char *path; /* borrowed; "-" is standard input */
    const char *name; /* for messages */
    struct source source;
    struct tensor_file file;

    /* Its own sidecar, or that of its folder; zero if neither describes it. */
    struct sidecar sidecar;
    struct buffer paths[STACK_FILES]; /* of what may stand beside it, as for a stack */
    struct arena arena;
};

/* True if the extension is that of a tensor with no header. */
bool is_raw_tensor_name(const char *path);

/* Opens only input->source. Call tensor_input_close whatever the result. */
enum imgpre_status tensor_input_open_bytes(struct tensor_input *input, const char *path,
                                           struct imgpre_error *error);

/* Then: true if those bytes are a tensor's, or the path is that of a headerless one. */
bool tensor_input_is_tensor(struct tensor_input *input);

/*
 * Then reads the header and the sidecar. A sidecar that does not fit the tensor draws a warning and
 * is left out; with no observer it is an error.
 */
enum imgpre_status tensor_input_describe(struct tensor_input *input, const char *key,
                                         const struct observer *observer,
                                         struct imgpre_error *error);

/* Both steps. */
enum imgpre_status tensor_input_open(struct tensor_input *input, const char *path, const char *key,
                                     const struct observer *observer, struct imgpre_error *error);
void tensor_input_close(struct tensor_input *input);

/* Takes the path off the start of a message, for a task: whoever reports that names the item. */
void tensor_input_unname(struct imgpre_error *error, const char *path);

/* True for a tensor of many items, with its own sidecar and manifest. */
static inline bool tensor_input_is_stack(const struct tensor_input *input)
{
    return input->sidecar.shape.rank > 0;
}

static inline const char *tensor_input_path(const struct tensor_input *input, enum stack_file file)
{
    return buffer_text(&input->paths[file]);
}

/* tensor_file_read, with the file's name in any message. */
enum imgpre_status tensor_input_read(const struct tensor_input *input, int64_t first, int64_t count,
                                     void *out, struct imgpre_error *error);

/*
 * The tensor itself, and then the arrays that belong to it: those that its sidecar or its folder's
 * promises, or else the labels of a .safetensors file, if it has one for each sample.
 */
enum imgpre_status tensor_input_arrays(struct tensor_input *input, struct array_set *arrays,
                                       struct imgpre_error *error);

/* One of those, open for reading. A zeroed one is closed. It must not move while it is open. */
struct input_array {
    const char *name; /* of its file, for messages */
    struct source source;
    struct tensor_file file;
};

/* Not for the first. Call source_free on its source whatever the result. */
enum imgpre_status tensor_input_open_array(struct tensor_input *input,
                                           const struct named_array *wanted,
                                           struct input_array *array, struct imgpre_error *error);

/* True if that file belongs beside the tensor, whether or not it is there. */
bool tensor_input_has(const struct tensor_input *input, enum stack_file file);

/* Protects the tensor, and those of the files beside it that belong to it. */
void tensor_input_protect(const struct tensor_input *input, struct guard *guard);

/* Fails with "NAME: a tensor of SHAPE PROBLEM". */
enum imgpre_status tensor_input_refuse_shape(const struct tensor_input *input, const char *problem,
                                             struct imgpre_error *error);

#endif
