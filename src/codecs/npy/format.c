/* Images as NumPy arrays of HxW or HxWxC. */
#include "base/dtype.h"
#include "codecs/raster.h"
#include "codecs/stored_samples.h"
#include "tensor/files/headers.h"
#include "tensor/files/tensor_file.h"

struct npy_reader {
    struct tensor_file file;
    struct view gathered; /* the wanted rows, if they are read in one pass */
    void *integers;       /* room for the rows of one read, if they become floats */
};

/* As in 3 x 224 x 200 or 13 x 64 x 64, which also fit an image of many bands and few rows. */
static bool has_channels_first(const struct tensor_shape *shape)
{
    const int64_t *sizes = shape->sizes;

    return shape->rank == 3 && sizes[2] > MAX_COLOR_CHANNELS && sizes[0] < sizes[1] &&
           sizes[0] < sizes[2] &&
           (sizes[0] <= MAX_COLOR_CHANNELS || sizes[1] == sizes[2] || sizes[2] > MAX_CHANNELS);
}

static enum imgpre_status refuse_shape(const struct tensor_shape *shape, struct imgpre_error *error)
{
    struct buffer text = { 0 };

    tensor_shape_format(&text, shape);
    if (shape->rank == 4)
        error_set(error, "a tensor of %s, not an image; 'imgpre untensorize' writes its images",
                  buffer_text(&text));
    else if (has_channels_first(shape))
        error_set(error, "an array of %s seems to be CxHxW; move the channels last, or save a TIFF",
                  buffer_text(&text));
    else
        error_set(error, "an array of %s is not an image of HxW, or of HxWxC with C from 1 to %d",
                  buffer_text(&text), MAX_CHANNELS);
    buffer_free(&text);
    return IMGPRE_ERR_UNSUPPORTED;
}

static enum imgpre_status npy_open(struct reader *reader)
{
    struct npy_reader *npy = reader->state;
    struct image_info *info = &reader->info;
    enum sample_type type = SAMPLE_F32;

    TRY(tensor_file_open(&npy->file, reader->source, NULL, reader->error));

    const struct tensor_shape *shape = &npy->file.shape;
    int64_t channels = shape->rank == 3 ? shape->sizes[2] : 1;

    if (shape->rank < 2 || shape->rank > 3 || channels < 1 || channels > MAX_CHANNELS ||
        has_channels_first(shape))
        return refuse_shape(shape, reader->error);
    info->labels.were_integers =
        shape->dtype != IMGPRE_F16 && !sample_from_dtype(shape->dtype, &type);
    info->stored_bits = npy->file.is_bool ? 1 : 8 * (int)stored_size(&npy->file);
    TRY(raster_set_shape(reader, shape->sizes[1], shape->sizes[0], (int)channels, type));
    if (!reader->options.mask)
        info->shape = array_shape(info->shape.width, info->shape.height, (int)channels, type);
    return IMGPRE_OK;
}

/* Rows that lie in memory without a gap. */
static enum imgpre_status read_packed(struct reader *reader, int top, int count, uint8_t *out)
{
    const struct npy_reader *npy = reader->state;
    size_t size = shape_row_size(reader->info.shape) * count;
    void *stored = npy->integers ? npy->integers : out;
    int bits = 8 * (int)dtype_size(npy->file.shape.dtype);

    TRY(tensor_file_read(&npy->file, top, count, stored, reader->error));
    if (npy->integers || npy->file.shape.dtype == IMGPRE_F16)
        numbers_to_floats(reader, (float *)out, stored, size / sizeof(float),
                          npy->integers ? NUMBER_SIGNED : NUMBER_FLOAT, bits);
    if (npy->file.is_bool && !reader->options.mask) {
        for (size_t i = 0; i < size; i++)
            out[i] *= UINT8_MAX;
    }
    return IMGPRE_OK;
}

static enum imgpre_status npy_start(struct reader *reader, struct rect *region)
{
    struct npy_reader *npy = reader->state;
    struct shape shape = reader->info.shape;

    TRY(raster_start_at_any_row(reader, region));
    if (reader->info.labels.were_integers) {
        npy->integers =
            arena_alloc(reader->arena, npy->file.is_fortran_order ? (size_t)region->height : 1,
                        tensor_shape_bytes(&npy->file.shape, 1));
        if (!npy->integers)
            return fail_memory(reader->error);
    }
    if (!npy->file.is_fortran_order)
        return IMGPRE_OK;

    uint8_t *pixels = arena_alloc(reader->arena, (size_t)region->height, shape_row_size(shape));

    if (!pixels)
        return fail_memory(reader->error);
    npy->gathered = view_packed(pixels, shape);
    npy->gathered.rect = *region;
    return read_packed(reader, region->y, region->height, pixels);
}

static enum imgpre_status npy_read(struct reader *reader, const struct view *rows)
{
    const struct npy_reader *npy = reader->state;

    if (npy->gathered.data) {
        view_copy(rows, &npy->gathered);
        return IMGPRE_OK;
    }
    if (!npy->integers && rows->stride == (ptrdiff_t)shape_row_size(reader->info.shape))
        return read_packed(reader, rows->rect.y, rows->rect.height, rows->data);
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        TRY(read_packed(reader, y, 1, view_row(rows, y)));
    return IMGPRE_OK;
}

static enum imgpre_status npy_start_writing(struct writer *writer)
{
    struct shape image = writer->shape;
    struct tensor_shape shape = {
        .dtype = sample_dtype(image.type),
        .rank = image.channels == 1 ? 2 : 3,
        .sizes = { image.height, image.width, image.channels },
    };
    struct buffer header = { 0 };

    /* It can only fail for memory, which the buffer remembers. */
    npy_header_format(&header, &shape, NULL);
    return raster_write_header(writer, &header);
}

static const struct image_reading npy_reading = {
    .state_size = sizeof(struct npy_reader),
    .open = npy_open,
    .start = npy_start,
    .read = npy_read,
};

static const struct image_writing npy_writing = {
    .takes_bands = true,
    .stored_shape = raster_keep_shape,
    .start = npy_start_writing,
    .write = raster_write_rows,
};

const struct image_format format_npy = {
    .name = "npy",
    .title = "NumPy",
    .extensions = (const char *const[]){ "npy", NULL },
    .recognise = npy_recognise,
    .reading = &npy_reading,
    .writing = &npy_writing,
};
