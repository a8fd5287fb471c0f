#include "tensor/files/tensor_file.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/bytes.h"
#include "base/dtype.h"
#include "base/size.h"
#include "tensor/files/headers.h"

enum {
    CHUNK_ELEMENTS = 4096,
    /* Reading over a gap of this many bytes costs about as much as another system call. */
    LONGEST_GAP_TO_READ = 4096,
    FORTRAN_BATCH_SIZE = 64 << 20,
};

/* In the order of the formats, of which the last has two. */
const char *const tensor_extensions[] = { "npy", "safetensors", "raw", "bin", NULL };

bool tensor_format_by_extension(const char *extension, enum tensor_format *format)
{
    for (int i = 0; tensor_extensions[i]; i++) {
        if (strcasecmp(extension, tensor_extensions[i]) == 0) {
            *format = (enum tensor_format)min_int(i, TENSOR_RAW);
            return true;
        }
    }
    return false;
}

bool tensor_format_recognise(struct span head, enum tensor_format *format)
{
    if (npy_recognise(head))
        *format = TENSOR_NPY;
    else if (safetensors_recognise(head))
        *format = TENSOR_SAFETENSORS;
    else
        return false;
    return true;
}

static enum imgpre_status refuse_other_file(struct span head, struct imgpre_error *error)
{
    if (head.size == 0)
        return fail(error, IMGPRE_ERR_DATA, "the file is empty");
    if (head.size >= 4 && memcmp(head.data, "PK\3\4", 4) == 0)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "a zip archive, such as .npz or .pt; save the tensor as .npy or .safetensors");
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "not a .npy or .safetensors file");
}

/* An axis of 0 must not hide the overflow of the others, which callers also multiply. */
static bool has_sane_sizes(const struct tensor_file *file)
{
    int64_t bytes = (int64_t)stored_size(file);

    for (int axis = 0; axis < file->shape.rank; axis++) {
        int64_t size = file->shape.sizes[axis];

        if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes))
            return false;
    }
    return true;
}

enum imgpre_status tensor_file_open(struct tensor_file *file, struct source *source,
                                    const char *key, struct imgpre_error *error)
{
    struct span head;

    *file = (struct tensor_file){ .source = source };
    TRY(source_peek(source, 0, 16, &head, error));
    if (!tensor_format_recognise(head, &file->format))
        return refuse_other_file(head, error);
    TRY(file->format == TENSOR_NPY ? npy_header_read(file, error)
                                   : safetensors_header_read(file, key, error));
    if (!has_sane_sizes(file))
        return fail(error, IMGPRE_ERR_DATA, "the header is damaged: no tensor is that large");

    size_t wanted = tensor_file_data_size(file);
    uint64_t present = source->size > file->data_offset ? source->size - file->data_offset : 0;

    if (wanted > present)
        return fail(error, IMGPRE_ERR_DATA,
                    "the file is cut short: it has %" PRIu64 " of the tensor's %zu bytes", present,
                    wanted);
    return IMGPRE_OK;
}

enum imgpre_status tensor_file_list(const struct tensor_file *file, struct arena *arena,
                                    struct array_set *arrays, struct imgpre_error *error)
{
    arrays->count = 0;
    if (file->format != TENSOR_SAFETENSORS)
        return IMGPRE_OK;
    return safetensors_header_list(file->source, arena, arrays, error);
}

static enum imgpre_status read_stored(const struct tensor_file *file, size_t first, size_t count,
                                      void *out, struct imgpre_error *error)
{
    size_t size = stored_size(file);

    TRY(source_read(file->source, file->data_offset + first * size, out, count * size, error));
    if (file->is_big_endian)
        swap_bytes(out, out, count, size);
    return IMGPRE_OK;
}

static enum imgpre_status read_doubles(const struct tensor_file *file, size_t first, size_t count,
                                       float *out, struct imgpre_error *error)
{
    double chunk[CHUNK_ELEMENTS];

    for (size_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        size_t length = min_size(count - done, CHUNK_ELEMENTS);

        TRY(read_stored(file, first + done, length, chunk, error));
        for (size_t i = 0; i < length; i++)
            out[done + i] = (float)chunk[i];
    }
    return IMGPRE_OK;
}

/* In place, and so from the end. */
static void widen_integers(int64_t *numbers, size_t count, const struct foreign_integer *type)
{
    uint64_t sign = type->is_signed ? UINT64_C(1) << (8 * type->size - 1) : 0;
    uint64_t highest = type->is_signed ? UINT64_MAX : INT64_MAX;

    for (size_t i = count; i-- > 0;) {
        uint64_t bits = 0;

        memcpy(&bits, (const uint8_t *)numbers + i * type->size, type->size);
        numbers[i] = (int64_t)(((bits < highest ? bits : highest) ^ sign) - sign);
    }
}

/* Elements that follow each other in the file, in the tensor's dtype. */
static enum imgpre_status read_elements(const struct tensor_file *file, size_t first, size_t count,
                                        void *out, struct imgpre_error *error)
{
    if (file->is_f64)
        return read_doubles(file, first, count, out, error);
    TRY(read_stored(file, first, count, out, error));
    if (file->foreign_integer)
        widen_integers(out, count, file->foreign_integer);
    if (file->is_bool) {
        uint8_t *flags = out;

        for (size_t i = 0; i < count; i++)
            flags[i] = flags[i] != 0;
    }
    return IMGPRE_OK;
}

/* Walks one sample in Fortran order, and keeps the element's place in C order. */
struct fortran_walk {
    size_t indices[MAX_RANK], strides[MAX_RANK];
    size_t place;
};

static void walk_on(struct fortran_walk *walk, const struct tensor_shape *shape)
{
    for (int axis = 1; axis < shape->rank; axis++) {
        walk->place += walk->strides[axis];
        if (++walk->indices[axis] < (size_t)shape->sizes[axis])
            return;
        walk->place -= walk->indices[axis] * walk->strides[axis];
        walk->indices[axis] = 0;
    }
}

/* The first axis runs fastest, so the file has a run of `count` for each element of a sample. */
static enum imgpre_status read_fortran(const struct tensor_file *file, size_t first, size_t count,
                                       uint8_t *out, struct imgpre_error *error)
{
    const struct tensor_shape *shape = &file->shape;
    size_t size = dtype_size(shape->dtype);
    size_t samples = (size_t)shape->sizes[0];
    size_t runs = tensor_shape_count(shape, 1);
    bool reads_gaps = (samples - count) * stored_size(file) <= LONGEST_GAP_TO_READ;
    struct fortran_walk walk = { 0 };
    uint64_t chunk[CHUNK_ELEMENTS];
    size_t chunk_start = 0;
    size_t chunk_end = 0;

    for (int axis = 1; axis < shape->rank; axis++)
        walk.strides[axis] = tensor_shape_count(shape, axis + 1);

    for (size_t run = 0; run < runs; run++, walk_on(&walk, shape)) {
        size_t start = run * samples + first;
        size_t read_limit = reads_gaps ? runs * samples : start + count;

        for (size_t at = start; at < start + count; at++) {
            if (at >= chunk_end) {
                chunk_start = at;
                chunk_end = min_size(at + CHUNK_ELEMENTS, read_limit);
                TRY(read_elements(file, at, chunk_end - at, chunk, error));
            }
            memcpy(out + ((at - start) * runs + walk.place) * size,
                   (const uint8_t *)chunk + (at - chunk_start) * size, size);
        }
    }
    return IMGPRE_OK;
}

enum imgpre_status tensor_file_read(const struct tensor_file *file, int64_t first, int64_t count,
                                    void *out, struct imgpre_error *error)
{
    int64_t samples = file->shape.rank > 0 ? file->shape.sizes[0] : 1;
    size_t elements = tensor_shape_count(&file->shape, 1);

    if (first < 0 || count < 0 || count > samples - first)
        return fail(error, IMGPRE_ERR_ARGUMENT, "the tensor has only %" PRId64 " samples", samples);
    if (count == 0)
        return IMGPRE_OK;
    if (file->is_fortran_order && elements > 1)
        return read_fortran(file, (size_t)first, (size_t)count, out, error);
    return read_elements(file, (size_t)first * elements, (size_t)count * elements, out, error);
}

int64_t tensor_file_batch(const struct tensor_file *file, size_t bytes)
{
    size_t sample = size_mul(tensor_shape_count(&file->shape, 1), dtype_size(file->shape.dtype));

    if (file->is_fortran_order)
        bytes = max_size(bytes, FORTRAN_BATCH_SIZE);
    return (int64_t)max_size(bytes / max_size(sample, 1), 1);
}

int tensor_file_order(enum tensor_format format, const struct array_set *arrays,
                      int order[static MAX_ARRAYS])
{
    if (format == TENSOR_SAFETENSORS)
        return safetensors_order(arrays, order);
    order[0] = 0;
    return 1;
}

enum imgpre_status tensor_header_write(struct buffer *out, enum tensor_format format,
                                       const struct array_set *arrays, struct imgpre_error *error)
{
    if (format == TENSOR_NPY)
        return npy_header_format(out, &arrays->at[0].shape, error);
    if (format == TENSOR_SAFETENSORS)
        return safetensors_header_format(out, arrays, error);
    return IMGPRE_OK;
}

enum imgpre_status tensor_layout_of(struct tensor_layout *layout, enum tensor_format format,
                                    const struct array_set *arrays, struct imgpre_error *error)
{
    struct buffer header = { 0 };
    enum imgpre_status status = tensor_header_write(&header, format, arrays, error);
    int order[MAX_ARRAYS] = { 0 };

    *layout = (struct tensor_layout){ .count = tensor_file_order(format, arrays, order),
                                      .size = header.size };
    buffer_free(&header);
    for (int i = 0; i < layout->count; i++) {
        layout->starts[order[i]] = layout->size;
        layout->size += tensor_shape_bytes(&arrays->at[order[i]].shape, 0);
    }
    return status;
}
