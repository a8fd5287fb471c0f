/* Copying pixels of up to 4 bytes. */
#include "kernels/warp_forms.h"
#include "kernels/x86/byte_pixels_avx2.h"

/* These loops return how many pixels they made. */
static size_t mirror_bytes(uint8_t *dst, const uint8_t *src, size_t count)
{
    const __m256i reverse =
        load_twice((const uint8_t[]){ 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0 });
    size_t x = 0;

    for (; x + 32 <= count; x += 32) {
        const uint8_t *end = src + count - x;

        store_block(dst + x, _mm256_shuffle_epi8(load_lanes(end - 16, end - 32), reverse));
    }
    return x;
}

static ALWAYS_INLINE size_t mirror_words(uint8_t *dst, const uint8_t *src, size_t count,
                                         size_t size)
{
    const __m256i reverse = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    size_t x = 0;

    for (; x + 8 <= count; x += 8) {
        __m256i words = load_words(src + (count - x - 8) * size, size);

        store_words(dst + x * size, _mm256_permutevar8x32_epi32(words, reverse), size);
    }
    return x;
}

/* Five pixels in each lane. A lane's spare byte is loaded before them, and stored after them. */
static size_t mirror_rgb(uint8_t *dst, const uint8_t *src, size_t count)
{
    const __m256i reverse =
        load_twice((const uint8_t[]){ 13, 14, 15, 10, 11, 12, 7, 8, 9, 4, 5, 6, 1, 2, 3, 0 });
    size_t x = 0;

    for (; x + 11 <= count; x += 10) {
        const uint8_t *end = src + 3 * (count - x);

        /* Reading backward hides from the CPU that the row below comes next. */
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the last row has none below it */
        __builtin_prefetch((const void *)((uintptr_t)src + 3 * (count + x)));
        store_lanes(dst + 3 * x, dst + 3 * x + 15,
                    _mm256_shuffle_epi8(load_lanes(end - 16, end - 31), reverse));
    }
    return x;
}

static void mirror(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size)
{
    size_t done = 0;

    if (pixel_size == 1)
        done = mirror_bytes(dst, src, count);
    else if (pixel_size == 2)
        done = mirror_words(dst, src, count, 2);
    else if (pixel_size == 3)
        done = mirror_rgb(dst, src, count);
    else if (pixel_size == 4)
        done = mirror_words(dst, src, count, 4);
    warp_mirror_c(dst + done * pixel_size, src, count - done, pixel_size);
}

/* 16 rows of 16 bytes: the lanes hold 8 rows each. */
static inline void transpose_bytes(struct rows dst, struct rows src)
{
    __m256i vectors[8];

    for (int i = 0; i < 8; i++)
        vectors[i] = load_lanes(rows_at(src, 0, i).data, rows_at(src, 0, i + 8).data);
    rows_to_columns(vectors);
    for (int i = 0; i < 8; i++)
        store_lanes(rows_at(dst, 0, 2 * i).data, rows_at(dst, 0, 2 * i + 1).data,
                    _mm256_permute4x64_epi64(vectors[i], _MM_SHUFFLE(3, 1, 2, 0)));
}

/* In each lane, 4 rows of 4 words. */
static inline void transpose_lanes(__m256i rows[4])
{
    __m256i left[2] = { _mm256_unpacklo_epi32(rows[0], rows[1]),
                        _mm256_unpacklo_epi32(rows[2], rows[3]) };
    __m256i right[2] = { _mm256_unpackhi_epi32(rows[0], rows[1]),
                         _mm256_unpackhi_epi32(rows[2], rows[3]) };

    rows[0] = _mm256_unpacklo_epi64(left[0], left[1]);
    rows[1] = _mm256_unpackhi_epi64(left[0], left[1]);
    rows[2] = _mm256_unpacklo_epi64(right[0], right[1]);
    rows[3] = _mm256_unpackhi_epi64(right[0], right[1]);
}

/* 8 rows of 8 pixels. */
static ALWAYS_INLINE void transpose_words(struct rows dst, struct rows src, size_t size)
{
    __m256i rows[8];

    for (int i = 0; i < 8; i++)
        rows[i] = load_words(rows_at(src, 0, i).data, size);
    transpose_lanes(rows);
    transpose_lanes(rows + 4);
    for (int i = 0; i < 4; i++) {
        store_words(rows_at(dst, 0, i).data, _mm256_permute2x128_si256(rows[i], rows[i + 4], 0x20),
                    size);
        store_words(rows_at(dst, 0, i + 4).data,
                    _mm256_permute2x128_si256(rows[i], rows[i + 4], 0x31), size);
    }
}

/* The last block of a row or column overlaps the one before it. */
static ALWAYS_INLINE void transpose_blocks(struct rows dst, struct rows src, int width, int height,
                                           int size)
{
    int side = size == 1 ? 16 : 8;

    for (int next_y = 0; next_y < height; next_y += side) {
        for (int next_x = 0; next_x < width; next_x += side) {
            int x = min_int(next_x, width - side);
            int y = min_int(next_y, height - side);

            if (size == 1)
                transpose_bytes(rows_at(dst, y, x), rows_at(src, x, y));
            else
                transpose_words(rows_at(dst, y * size, x), rows_at(src, x * size, y), (size_t)size);
        }
    }
}

static void transpose(struct rows dst, struct rows src, int width, int height, size_t pixel_size)
{
    if (width < 16 || height < 16 || pixel_size > 4)
        warp_transpose_c(dst, src, width, height, pixel_size);
    else if (pixel_size == 1)
        transpose_blocks(dst, src, width, height, 1);
    else if (pixel_size == 2)
        transpose_blocks(dst, src, width, height, 2);
    else if (pixel_size == 3)
        transpose_blocks(dst, src, width, height, 3);
    else
        transpose_blocks(dst, src, width, height, 4);
}

/* Each lane picks 4 pixels out of 16 bytes, for as long as they lie that close together. */
static ALWAYS_INLINE size_t pick_words(uint8_t *restrict dst, const uint8_t *src,
                                       const int32_t *columns, size_t count, int size)
{
    const __m256i spread = load_twice((const int32_t[]){ 0, 0x04040404, 0x08080808, 0x0c0c0c0c });
    int last_start = columns[count - 1] + 1 - divide_up(16, size);
    size_t x = 0;

    for (; x + 8 <= count && columns[x + 4] <= last_start; x += 8) {
        __m256i picks = load_block(columns + x);

        picks = _mm256_sub_epi32(picks, _mm256_shuffle_epi32(picks, 0));
        if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(picks, _mm256_set1_epi32(16 / size - 1))))
            break;
        if (size > 1) {
            picks = _mm256_shuffle_epi8(_mm256_mullo_epi16(picks, _mm256_set1_epi32(size)), spread);
            picks = _mm256_add_epi8(picks, _mm256_set1_epi32(0x03020100));
        }

        __m256i bytes = load_lanes(src + (columns[x] - columns[0]) * size,
                                   src + (columns[x + 4] - columns[0]) * size);

        store_words(dst + x * (size_t)size, _mm256_shuffle_epi8(bytes, picks), (size_t)size);
    }
    return x;
}

static void pick(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size)
{
    size_t done = 0;

    if (pixel_size == 1)
        done = pick_words(dst, src, columns, count, 1);
    else if (pixel_size == 3)
        done = pick_words(dst, src, columns, count, 3);
    else if (pixel_size == 4)
        done = pick_words(dst, src, columns, count, 4);
    if (done < count)
        warp_pick_c(dst + done * pixel_size,
                    src + (size_t)(columns[done] - columns[0]) * pixel_size, columns + done,
                    count - done, pixel_size);
}

void warp_move_kernels_avx2(struct warp_kernels *kernels)
{
    kernels->mirror = mirror;
    kernels->transpose = transpose;
    kernels->pick = pick;
}
