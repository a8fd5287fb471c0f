/* Tensor files: .npy, .safetensors and headerless. Messages omit the path. */
#ifndef TENSOR_FILES_TENSOR_FILE_H
#define TENSOR_FILES_TENSOR_FILE_H

#include "io/source.h"

enum { MAX_RANK = 8 };

enum tensor_format { TENSOR_NPY, TENSOR_SAFETENSORS, TENSOR_RAW };

struct tensor_shape {
    enum imgpre_dtype dtype;
    int rank;
    int64_t sizes[MAX_RANK];
};

/* The elements in the axes from `first_axis` on. Saturates at SIZE_MAX. */
size_t tensor_shape_count(const struct tensor_shape *shape, int first_axis);

/* Adds "2x3x224x224". */
void tensor_shape_format(struct buffer *out, const struct tensor_shape *shape);

/* By an extension in any letter case, without its dot: npy, safetensors, raw or bin. */
bool tensor_format_by_extension(const char *extension, enum tensor_format *format);

/* By the first 16 bytes or more. Raw files cannot be told. */
bool tensor_format_recognise(struct span head, enum tensor_format *format);

/* One tensor in a file. */
struct tensor_file {
    struct source *source;
    enum tensor_format format;
    struct tensor_shape shape;
    uint64_t data_offset;
    bool is_fortran_order, is_big_endian;
    bool is_f64;  /* stored as float64, and read as f32 */
    bool is_bool; /* read as u8: 0 or 1 */
};

/*
 * Reads the header, and checks that the file is long enough. Of a .safetensors file it takes the
 * tensor named `key`; with NULL, its only tensor, or else "images".
 */
enum imgpre_status tensor_file_open(struct tensor_file *file, struct source *source,
                                    const char *key, struct imgpre_error *error);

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

/* What a new file holds. The data follow the header, and then any labels (one int64 a sample). */
struct tensor_header {
    enum tensor_format format;
    struct tensor_shape shape;
    const char *key; /* .safetensors only: NULL means "images" */
    bool has_labels; /* .safetensors only: a second tensor, "labels" */
};

/*
 * Adds the header to `out`: nothing for a raw file, else a multiple of 64 bytes. Its length does
 * not depend on the first axis, so a writer can put it in place once it knows the count.
 */
enum imgpre_status tensor_header_format(struct buffer *out, const struct tensor_header *header,
                                        struct imgpre_error *error);

#endif
