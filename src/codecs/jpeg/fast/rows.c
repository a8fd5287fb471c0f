#include "codecs/jpeg/fast/rows.h"

#include "base/parallel.h"
#include "codecs/jpeg/fast/planes.h"

/* libjpeg repeats the chroma of an image that is narrower, and of one reduced to an eighth. */
enum { NARROWEST_BLENDED = 5 };

enum upsampling { UPSAMPLE_NONE, UPSAMPLE_REPEAT, UPSAMPLE_ACROSS, UPSAMPLE_BOTH_WAYS };

struct jpeg_fast_rows {
    struct planes planes;
    const struct reader *reader;
    int most_threads;
    enum upsampling upsampling;
    int mcu_height;
    int margin;         /* the rows above and below that a row's chroma comes from */
    struct view chroma; /* two upsampled rows for each thread */
};

/* Rows whose samples are ready, to be shared between threads. */
struct conversion {
    const struct jpeg_fast_rows *fast;
    struct view rows;
    int shares;
};

static bool is_plain_component(const struct jpeg_decompress_struct *codec, int index)
{
    const jpeg_component_info *info = &codec->comp_info[index];

    for (int i = 0; i < DCTSIZE2; i++) {
        if (info->quant_table->quantval[i] > INT16_MAX)
            return false;
    }
    return codec->cur_comp_info[index] == info && info->h_samp_factor <= (index == 0 ? 2 : 1) &&
           info->v_samp_factor <= info->h_samp_factor;
}

bool jpeg_is_plain(const struct jpeg_decompress_struct *codec)
{
    bool is_gray = codec->jpeg_color_space == JCS_GRAYSCALE;

    if (codec->progressive_mode || codec->arith_code ||
        codec->comps_in_scan != codec->num_components ||
        (!is_gray && codec->jpeg_color_space != JCS_YCbCr))
        return false;
    for (int i = 0; i < codec->num_components; i++) {
        if (!is_plain_component(codec, i))
            return false;
    }
    return codec->max_h_samp_factor == 1 ||
           codec->image_width > (NARROWEST_BLENDED - 1) * codec->scale_denom;
}

static enum upsampling choose_upsampling(const struct jpeg_decompress_struct *codec)
{
    struct extent mcu = mcu_size(codec);

    if (codec->num_components == 1 || codec->max_h_samp_factor == 1)
        return UPSAMPLE_NONE;
    if (codec->max_v_samp_factor == 2)
        return mcu.height > DCTSIZE ? UPSAMPLE_BOTH_WAYS : UPSAMPLE_NONE;
    return mcu.height > 1 ? UPSAMPLE_ACROSS : UPSAMPLE_REPEAT;
}

/* The rows of MCUs that hold the pixels above row `bottom`. */
static int mcu_rows_above(const struct jpeg_fast_rows *fast, int bottom)
{
    return min_int(divide_up(bottom, fast->mcu_height),
                   (int)fast->planes.scan.codec->MCU_rows_in_scan);
}

static void aim_planes(struct jpeg_fast_rows *fast, struct rect region)
{
    struct planes *planes = &fast->planes;
    const struct jpeg_decompress_struct *codec = planes->scan.codec;
    int mcu_width = mcu_size(codec).width;
    int top = max_int(region.y - fast->margin, 0) / fast->mcu_height;
    int bottom = mcu_rows_above(fast, rect_bottom(region) + fast->margin);

    planes->wanted = (struct rect){ region.x / mcu_width, top, divide_up(region.width, mcu_width),
                                    bottom - top };

    /* libjpeg looks one row further ahead, and may read gray two rows of blocks at a time. */
    int step = codec->max_v_samp_factor * DCTSIZE / (int)codec->scale_denom;
    int read_by_libjpeg = divide_up(rect_bottom(region) + 2 * fast->margin, step) * step;

    planes->end_mcu = mcu_rows_above(fast, read_by_libjpeg) * (int)codec->MCUs_per_row;
}

struct jpeg_fast_rows *jpeg_fast_rows_new(struct reader *reader,
                                          const struct jpeg_decompress_struct *codec,
                                          uint64_t offset, struct rect region)
{
    struct jpeg_fast_rows *fast = arena_alloc(reader->arena, 1, sizeof *fast);

    if (!fast || !scan_init(&fast->planes.scan, reader, codec, offset))
        return NULL;
    fast->reader = reader;
    fast->most_threads = max_int(reader->threads, 1);
    fast->upsampling = choose_upsampling(codec);
    fast->mcu_height = mcu_size(codec).height;
    fast->margin = fast->upsampling == UPSAMPLE_BOTH_WAYS;
    aim_planes(fast, region);

    struct rect chroma = { 0, 0, region.width + 1, 2 * fast->most_threads };

    if (!planes_init(&fast->planes, reader->arena, fast->most_threads) ||
        view_alloc(&fast->chroma, reader->arena, chroma, 1, NULL) != IMGPRE_OK)
        return NULL;
    return fast;
}

static const uint8_t *chroma_row(const struct jpeg_fast_rows *fast, int component, int y, int width,
                                 uint8_t *room)
{
    const struct scan *scan = &fast->planes.scan;
    const struct plane *plane = &fast->planes.components[component];
    const uint8_t *near = plane_row(plane, y >> fast->margin);
    size_t count = (size_t)divide_up(width, 2);

    if (fast->upsampling == UPSAMPLE_NONE)
        return near;
    if (fast->upsampling == UPSAMPLE_REPEAT) {
        for (int x = 0; x < width; x++)
            room[x] = near[x / 2];
    } else if (fast->upsampling == UPSAMPLE_ACROSS) {
        scan->kernels->upsample(room, near, near, count, (struct jpeg_rounding){ 4, 8 });
    } else {
        int other = clamp_int(y % 2 ? y + 1 : y - 1, 0, (int)scan->codec->output_height - 1);

        scan->kernels->upsample(room, near, plane_row(plane, other / 2), count,
                                (struct jpeg_rounding){ 8, 7 });
    }
    return room;
}

static void convert_share(void *context, size_t share, int thread)
{
    const struct conversion *conversion = context;
    const struct jpeg_fast_rows *fast = conversion->fast;
    const struct view *rows = &conversion->rows;
    int width = rows->rect.width;
    int height = divide_up(rows->rect.height, conversion->shares);
    int top = rows->rect.y + (int)share * height;

    for (int y = top; y < min_int(top + height, rect_bottom(rows->rect)); y++) {
        const uint8_t *luma = plane_row(&fast->planes.components[0], y);

        if (rows->pixel_size == 1) {
            memcpy(view_row(rows, y), luma, (size_t)width);
            continue;
        }

        const uint8_t *cb = chroma_row(fast, 1, y, width, view_row(&fast->chroma, 2 * thread));
        const uint8_t *cr = chroma_row(fast, 2, y, width, view_row(&fast->chroma, 2 * thread + 1));

        fast->planes.scan.kernels->to_rgb(view_row(rows, y), luma, cb, cr, (size_t)width);
    }
}

static int count_threads(const struct jpeg_fast_rows *fast)
{
    return clamp_int(fast->reader->threads, 1, fast->most_threads);
}

bool jpeg_fast_rows_read(struct jpeg_fast_rows *fast, const struct view *rows)
{
    struct planes *planes = &fast->planes;
    int threads = count_threads(fast);

    for (int y = rows->rect.y; y < rect_bottom(rows->rect);) {
        while (planes->next_row < mcu_rows_above(fast, y + 1 + fast->margin)) {
            if (!planes_advance(planes, threads))
                return false;
        }

        int bottom = rect_bottom(rows->rect);

        if (planes->next_row < rect_bottom(planes->wanted))
            bottom = min_int(bottom, planes->next_row * fast->mcu_height - fast->margin);

        struct conversion conversion = { fast, view_part(rows, rect_rows(rows->rect, y, bottom)),
                                         threads };

        parallel_for(threads, (size_t)conversion.shares, convert_share, &conversion);
        y = bottom;
    }
    return true;
}

bool jpeg_fast_rows_finish(struct jpeg_fast_rows *fast, bool to_the_end)
{
    struct scan *scan = &fast->planes.scan;
    int end_mcu = to_the_end ? scan->mcu_count : fast->planes.end_mcu;

    while (to_the_end ? !scan->has_ended : scan->next_mcu < end_mcu) {
        if (!scan_advance(scan, end_mcu, count_threads(fast)))
            return false;
    }
    return true;
}

uint64_t jpeg_fast_rows_position(const struct jpeg_fast_rows *fast)
{
    return fast->planes.scan.position.offset;
}
