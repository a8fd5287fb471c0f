#include "codecs/jpeg/fast/planes.h"

#include <stdatomic.h>

#include "base/parallel.h"

enum {
    /* Their coefficients stay in the first-level cache. */
    BLOCKS_AT_ONCE = 96,
    /* A thread's share of a batch must outweigh the wait for the others. */
    MCUS_PER_THREAD = 512,
    /* Some MCUs have far more tokens than others, and those beside a crop cost nothing. */
    SHARES_PER_THREAD = 4,
};

/* MCUs of the scan's last run, to be shared between threads. */
struct batch {
    const struct planes *planes;
    int first, end, shares;
    atomic_bool has_failed;
};

static struct extent blocks_in_mcu(const struct jpeg_decompress_struct *codec, int component)
{
    const jpeg_component_info *info = &codec->comp_info[component];

    return (struct extent){ info->MCU_width, info->MCU_height };
}

struct extent mcu_size(const struct jpeg_decompress_struct *codec)
{
    struct extent blocks = blocks_in_mcu(codec, 0);
    int side = DCTSIZE / (int)codec->scale_denom;

    return (struct extent){ blocks.width * side, blocks.height * side };
}

static bool init_plane(struct planes *planes, int component, struct arena *arena)
{
    const struct jpeg_decompress_struct *codec = planes->scan.codec;
    struct plane *plane = &planes->components[component];
    struct extent mcu = mcu_size(codec);

    /* Chroma is reduced less than luma, where that spares upsampling it both ways. */
    plane->blocks = blocks_in_mcu(codec, component);
    plane->side = min_int(mcu.height / plane->blocks.height, DCTSIZE);
    plane->transform = planes->scan.kernels->transforms[__builtin_ctz((unsigned)plane->side)];
    for (int i = 0; i < JPEG_BLOCK; i++)
        plane->quantizers[jpeg_place(i / DCTSIZE, i % DCTSIZE)] =
            (int16_t)codec->comp_info[component].quant_table->quantval[i];

    /* With an odd number of cache lines in a row, a block's rows never crowd into one set. */
    size_t width = (size_t)planes->wanted.width * (size_t)(plane->blocks.width * plane->side);
    size_t stride = size_round_up(width, ARENA_ALIGNMENT) | ARENA_ALIGNMENT;

    plane->ring_rows = (planes->batch_rows + 1) * plane->blocks.height * plane->side;
    plane->ring =
        (struct rows){ arena_alloc(arena, (size_t)plane->ring_rows, stride), (ptrdiff_t)stride };
    return plane->ring.data != NULL;
}

bool planes_init(struct planes *planes, struct arena *arena, int threads)
{
    planes->next_row = planes->wanted.y;
    planes->batch_rows =
        threads > 1 ? divide_up(threads * MCUS_PER_THREAD, planes->wanted.width) : 1;
    planes->batch_rows = min_int(planes->batch_rows, planes->wanted.height);
    for (int component = 0; component < planes->scan.codec->num_components; component++) {
        if (!init_plane(planes, component, arena))
            return false;
    }
    planes->coefficients = arena_alloc(arena, (size_t)threads, sizeof *planes->coefficients);
    for (int i = 0; planes->coefficients && i < threads; i++) {
        /* A marker's token lands on the DC after the last block. */
        planes->coefficients[i] =
            arena_zalloc(arena, BLOCKS_AT_ONCE * JPEG_BLOCK + 1, sizeof(int16_t));
        if (!planes->coefficients[i])
            return false;
    }
    return planes->coefficients != NULL;
}

/* From the coefficients of `count` MCUs, of which the first is at `column` of those wanted. */
static bool transform_mcus(const struct planes *planes, int16_t *coefficients, int column, int row,
                           int count)
{
    const struct jpeg_decompress_struct *codec = planes->scan.codec;
    bool is_exact = true;

    for (int component = 0; component < codec->num_components; component++) {
        const struct plane *plane = &planes->components[component];
        struct extent size = plane->blocks;
        struct rows corner = { plane_row(plane, row * size.height * plane->side),
                               plane->ring.stride };

        for (int i = 0; i < size.width * size.height; i++, coefficients += JPEG_BLOCK) {
            int x = column * size.width + i % size.width;

            is_exact &= plane->transform(&(struct jpeg_blocks){
                .coefficients = coefficients,
                .spacing = (size_t)codec->blocks_in_MCU * JPEG_BLOCK,
                .count = (size_t)count,
                .quantizers = plane->quantizers,
                .samples = rows_at(corner, x * plane->side, i / size.width * plane->side),
                .sample_spacing = (size_t)(size.width * plane->side),
            });
        }
    }
    return is_exact;
}

static void gather_coefficients(int16_t *coefficients, const struct scan *scan,
                                const struct mcus *part, int first, int count)
{
    int blocks = scan->codec->blocks_in_MCU;
    const uint16_t *starts = part->starts + (first - part->first);
    const int16_t *dcs = part->dcs + (first - part->first) * blocks;

    scan->kernels->scatter(coefficients, part->tokens + starts[0], starts[count] - starts[0]);
    for (int i = 0; i < count * blocks; i++)
        coefficients[i * JPEG_BLOCK] = dcs[i];
}

/* Makes those that are wanted of the part's MCUs `first` up to `end`. */
static bool make_mcus(const struct planes *planes, const struct mcus *part, int first, int end,
                      int16_t *coefficients)
{
    const struct jpeg_decompress_struct *codec = planes->scan.codec;
    int columns = (int)codec->MCUs_per_row;
    int most = BLOCKS_AT_ONCE / codec->blocks_in_MCU;

    for (int row = first / columns; row * columns < end; row++) {
        int left = row * columns + planes->wanted.x;
        int right = min_int(left + planes->wanted.width, end);

        for (int mcu = max_int(left, first); mcu < right; mcu += most) {
            int count = min_int(right - mcu, most);

            gather_coefficients(coefficients, &planes->scan, part, mcu, count);
            if (!transform_mcus(planes, coefficients, mcu - left, row, count))
                return false;
        }
    }
    return true;
}

static void make_share(void *context, size_t share, int thread)
{
    struct batch *batch = context;
    const struct scan *scan = &batch->planes->scan;
    int size = divide_up(batch->end - batch->first, batch->shares);
    int first = batch->first + (int)share * size;
    int end = min_int(first + size, batch->end);

    for (const struct mcus *part = scan->parts; part < scan->parts + scan->part_count; part++) {
        if (!make_mcus(batch->planes, part, max_int(first, part->first), min_int(end, part->end),
                       batch->planes->coefficients[thread]))
            batch->has_failed = true;
    }
}

bool planes_advance(struct planes *planes, int threads)
{
    struct scan *scan = &planes->scan;
    int columns = (int)scan->codec->MCUs_per_row;
    int end_row = min_int(planes->next_row + planes->batch_rows, rect_bottom(planes->wanted));

    for (int mcu = planes->next_row * columns; mcu < end_row * columns;) {
        while (scan->next_mcu <= mcu) {
            if (!scan_advance(scan, planes->end_mcu, threads))
                return false;
        }

        struct batch batch = { planes, mcu, min_int(scan->next_mcu, end_row * columns),
                               threads > 1 ? threads * SHARES_PER_THREAD : 1 };

        parallel_for(threads, (size_t)batch.shares, make_share, &batch);
        if (batch.has_failed)
            return false;
        mcu = batch.end;
    }
    planes->next_row = end_row;
    return true;
}
