/* Tensor files: .npy, .safetensors and headerless. Messages omit the path. */
#ifndef TENSOR_FILES_TENSOR_FILE_H
#define TENSOR_FILES_TENSOR_FILE_H

#include "tensor/files/stored.h"

/* Without their dots; ends with NULL. */
extern const char *const tensor_extensions[];

/* By one of those, in any letter case. */
bool tensor_format_by_extension(const char *extension, enum tensor_format *format);

/* By the first 16 bytes or more. Raw files cannot be told. */
bool tensor_format_recognise(struct span head, enum tensor_format *format);

/*
 * Reads the header, and checks that the file is long enough. Of a .safetensors file it takes the
 * tensor named `key`; with NULL, its only tensor, or else "images".
 */
enum imgpre_status tensor_file_open(struct tensor_file *file, struct source *source,
                                    const char *key, struct imgpre_error *error);

/*
 * The tensors that share `file`'s source, `file`'s own among them: none unless it is .safetensors.
 * It stops at MAX_ARRAYS, and passes over those that cannot be read. The names live in `arena`.
 */
enum imgpre_status tensor_file_list(const struct tensor_file *file, struct arena *arena,
                                    struct array_set *arrays, struct imgpre_error *error);

/*
 * Reads `count` samples (indices of the first axis), in C order and the machine's byte order.
 * Threads may call this at once.
 */
enum imgpre_status tensor_file_read(const struct tensor_file *file, int64_t first, int64_t count,
                                    void *out, struct imgpre_error *error);

/*
 * How many samples to read at a time, at least 1: those that fill `bytes`, but many more of a file
 * in Fortran order, where every read crosses the whole file.
 */
int64_t tensor_file_batch(const struct tensor_file *file, size_t bytes);

/* Where the arrays lie in a new file. Only .safetensors holds more than the first. */
struct tensor_layout {
    int count;
    uint64_t starts[MAX_ARRAYS]; /* by the set's index */
    uint64_t size;               /* of the file */
};

enum imgpre_status tensor_layout_of(struct tensor_layout *layout, enum tensor_format format,
                                    const struct array_set *arrays, struct imgpre_error *error);

/* The set's indices in the file's order, and their count. */
int tensor_file_order(enum tensor_format format, const struct array_set *arrays,
                      int order[static MAX_ARRAYS]);

/*
 * Adds the header to `out`: nothing for a raw file, else a multiple of 64 bytes. Its length does
 * not depend on the first axes, so a writer can put it in place once it knows the counts.
 */
enum imgpre_status tensor_header_write(struct buffer *out, enum tensor_format format,
                                       const struct array_set *arrays, struct imgpre_error *error);

#endif
