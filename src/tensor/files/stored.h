/* A tensor as a file's header describes it. */
#ifndef TENSOR_FILES_STORED_H
#define TENSOR_FILES_STORED_H

#include "base/dtype.h"
#include "base/size.h"
#include "io/source.h"
#include "tensor/files/arrays.h"

enum tensor_format { TENSOR_NPY, TENSOR_SAFETENSORS, TENSOR_RAW };

/* A type that no tensor of ours has, and which is read as one that holds its values. */
struct foreign_integer {
    const char *name;
    size_t size;
    bool is_signed;
};

struct tensor_file {
    struct source *source;
    enum tensor_format format;
    struct tensor_shape shape;
    uint64_t data_offset;
    bool is_fortran_order, is_big_endian;
    bool is_f64;                                   /* stored as float64, and read as f32 */
    bool is_bool;                                  /* read as u8: 0 or 1 */
    const struct foreign_integer *foreign_integer; /* read as i64, at most INT64_MAX; or NULL */
};

static inline size_t stored_size(const struct tensor_file *file)
{
    if (file->foreign_integer)
        return file->foreign_integer->size;
    return file->is_f64 ? sizeof(double) : dtype_size(file->shape.dtype);
}

/* The bytes that the elements take in the file. Saturates at SIZE_MAX. */
static inline size_t tensor_file_data_size(const struct tensor_file *file)
{
    return size_mul(tensor_shape_count(&file->shape, 0), stored_size(file));
}

#endif
