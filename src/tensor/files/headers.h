/* What tensor_file.c needs from each kind of header. */
#ifndef TENSOR_FILES_HEADERS_H
#define TENSOR_FILES_HEADERS_H

#include "tensor/files/stored.h"

enum { TENSOR_HEADER_ALIGNMENT = 64 };

/* The readers fill in what follows `source` and `format`. */
bool npy_recognise(struct span head);
enum imgpre_status npy_header_read(struct tensor_file *file, struct imgpre_error *error);
enum imgpre_status npy_header_format(struct buffer *out, const struct tensor_shape *shape,
                                     struct imgpre_error *error);

bool safetensors_recognise(struct span head);
enum imgpre_status safetensors_header_read(struct tensor_file *file, const char *key,
                                           struct imgpre_error *error);
enum imgpre_status safetensors_header_list(struct source *source, struct arena *arena,
                                           struct array_set *arrays, struct imgpre_error *error);
int safetensors_order(const struct array_set *arrays, int order[static MAX_ARRAYS]);
enum imgpre_status safetensors_header_format(struct buffer *out, const struct array_set *arrays,
                                             struct imgpre_error *error);

static inline enum imgpre_status refuse_rank(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_LIMIT, "the tensor is past the limit of %d axes", MAX_RANK);
}

#endif
