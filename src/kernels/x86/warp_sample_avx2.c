/* Sampling u8, eight pixels at a time: finding their taps. */
#include <string.h>

#include "kernels/x86/warp_blend_avx2.h"

/* Groups are located a batch ahead, so that their numbers are read back as plain loads. */
enum { BATCH = 16 };

struct located {
    struct group group;
    __m256i x, y; /* of the first taps, in the image; kept only on an edge */
    enum { INSIDE, OUTSIDE, ON_EDGE } place;
};

static inline __m256i plus(__m256i values, int number)
{
    return _mm256_add_epi32(values, _mm256_set1_epi32(number));
}

static inline __m256i times(__m256i values, int number)
{
    return _mm256_mullo_epi32(values, _mm256_set1_epi32(number));
}

static inline __m256i view_offsets(const struct view *view, __m256i x, __m256i y, int channels)
{
    return _mm256_add_epi32(times(plus(y, -view->rect.y), (int)view->stride),
                            times(plus(x, -view->rect.x), channels));
}

static inline __m256i is_beyond(__m256i values, int lowest, int highest)
{
    return _mm256_or_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(lowest), values),
                           _mm256_cmpgt_epi32(values, _mm256_set1_epi32(highest)));
}

/* Along one axis. */
static ALWAYS_INLINE __m256i first_taps(int32_t phases[GROUP], const int32_t *terms, int32_t term,
                                        int shift, int taps)
{
    __m256i at = _mm256_srav_epi32(plus(load_block(terms), term), _mm256_set1_epi32(shift));

    if (taps == 1)
        return at;
    store_block(phases, _mm256_and_si256(at, _mm256_set1_epi32(PHASES - 1)));
    return plus(_mm256_srai_epi32(at, PHASE_BITS), 1 - taps / 2);
}

static ALWAYS_INLINE void locate(struct located *found, const struct warp_source *source,
                                 const struct warp_positions *at, int first, int channels, int taps)
{
    struct rect rect = source->view.rect;
    __m256i x = first_taps(found->group.across, at->xs + first, at->x, at->shift, taps);
    __m256i y = first_taps(found->group.down, at->ys + first, at->y, at->shift, taps);
    int last_x = rect_right(rect) - divide_up(load_size(channels, taps), channels);

    if (!_mm256_movemask_epi8(_mm256_or_si256(is_beyond(x, rect.x, last_x),
                                              is_beyond(y, rect.y, rect_bottom(rect) - taps)))) {
        _mm256_store_si256((void *)found->group.offsets,
                           view_offsets(&source->view, x, y, channels));
        found->place = INSIDE;
        return;
    }

    __m256i outside = _mm256_or_si256(is_beyond(x, 1 - taps, source->shape.width - 1),
                                      is_beyond(y, 1 - taps, source->shape.height - 1));

    found->x = x;
    found->y = y;
    found->place = source->fill && _mm256_movemask_epi8(outside) == -1 ? OUTSIDE : ON_EDGE;
}

/* Applies the border rule. What is left outside, for the fill to replace, becomes -1. */
static ALWAYS_INLINE __m256i border_indices(const struct warp_source *source, __m256i indices,
                                            int size)
{
    __m256i last = _mm256_set1_epi32(size - 1);

    if (source->fill)
        return _mm256_or_si256(indices, is_beyond(indices, 0, size - 1));
    if (source->border == BORDER_REPLICATE)
        return _mm256_min_epi32(_mm256_max_epi32(indices, _mm256_setzero_si256()), last);
    if (!_mm256_movemask_epi8(is_beyond(indices, 2 - 2 * size, 2 * size - 2)))
        return _mm256_sub_epi32(
            last, _mm256_abs_epi32(_mm256_sub_epi32(last, _mm256_abs_epi32(indices))));

    int32_t far[GROUP];

    store_block(far, indices);
    for (int i = 0; i < GROUP; i++)
        far[i] = border_index(far[i], size, BORDER_REFLECT);
    return load_block(far);
}

/* The taps of a group on an edge, side by side. */
typedef uint8_t tap_patch[WARP_MOST_TAPS][GROUP][WARP_MOST_TAPS * MAX_COLOR_CHANNELS];

/* Copies one tap of each pixel, from these rows and columns, to `dst` in a patch. */
static ALWAYS_INLINE void copy_tap(uint8_t *restrict dst, const struct warp_source *source,
                                   __m256i x, __m256i y, int channels)
{
    const struct view *view = &source->view;
    int filled = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_or_si256(x, y)));
    int32_t offsets[GROUP];

    store_block(offsets, view_offsets(view, x, y, channels));
    for (int i = 0; i < GROUP; i++, dst += WARP_MOST_TAPS * MAX_COLOR_CHANNELS) {
        /* The first test lets the compiler make a loop without the second. */
        if (filled && (filled >> i & 1))
            memcpy(dst, source->fill, (size_t)channels);
        else
            memcpy(dst, view->data + offsets[i], (size_t)channels);
    }
}

static ALWAYS_INLINE struct rows copy_taps(tap_patch patch, struct located *found,
                                           const struct warp_source *source, int channels, int taps)
{
    __m256i columns[WARP_MOST_TAPS];

    for (int i = 0; i < taps; i++)
        columns[i] = border_indices(source, plus(found->x, i), source->shape.width);
    for (int row = 0; row < taps; row++) {
        __m256i y = border_indices(source, plus(found->y, row), source->shape.height);

        for (int i = 0; i < taps; i++)
            copy_tap((uint8_t *)patch[row] + i * channels, source, columns[i], y, channels);
    }
    for (int i = 0; i < GROUP; i++)
        found->group.offsets[i] = i * (int)sizeof patch[0][0];
    return (struct rows){ (uint8_t *)patch, sizeof patch[0] };
}

/* Weighting by an alpha of zero leaves no colour. */
static ALWAYS_INLINE __m256i fill_words(const struct warp_source *source, int channels, int taps)
{
    const uint8_t *fill = source->fill;
    int32_t word = 0;

    if (fill && (taps == 1 || channels % 2 || fill[channels - 1]))
        memcpy(&word, fill, (size_t)channels);
    return _mm256_set1_epi32(word);
}

static ALWAYS_INLINE void sample_loop(uint8_t *restrict dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int channels,
                                      int taps)
{
    /* Copies that no store can alias, so that their fields stay in registers. */
    const struct warp_source from = *source;
    struct warp_positions at = *positions;
    __m256i fill = fill_words(source, channels, taps);
    struct rows image = { from.view.data, from.view.stride };
    tap_patch patch;
    int x = 0;

    while (at.count - x >= GROUP) {
        int count = min_int(BATCH, (at.count - x) / GROUP);
        struct located batch[BATCH];

        for (int i = 0; i < count; i++)
            locate(&batch[i], &from, &at, x + GROUP * i, channels, taps);
        for (struct located *found = batch; found < batch + count; found++, x += GROUP) {
            __m256i words = fill;

            if (__builtin_expect(found->place == INSIDE, true))
                words = sample_group(image, from.phases, &found->group, channels, taps);
            else if (found->place == ON_EDGE)
                words = sample_group(copy_taps(patch, found, source, channels, taps), from.phases,
                                     &found->group, channels, taps);
            store_words(dst + x * channels, words, (size_t)channels);
        }
    }
    at.xs += x;
    at.ys += x;
    at.count -= x;
    if (at.count > 0)
        warp_sample_c(dst + x * channels, source, &at);
}

static ALWAYS_INLINE void sample_taps(uint8_t *dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int taps)
{
    if (source->shape.channels == 1)
        sample_loop(dst, source, positions, 1, taps);
    else if (source->shape.channels == 2)
        sample_loop(dst, source, positions, 2, taps);
    else if (source->shape.channels == 3)
        sample_loop(dst, source, positions, 3, taps);
    else
        sample_loop(dst, source, positions, 4, taps);
}

static void sample(uint8_t *dst, const struct warp_source *source,
                   const struct warp_positions *positions)
{
    const struct view *view = &source->view;
    bool offsets_fit = view->stride > 0 && view->stride * view->rect.height <= INT32_MAX;

    if (source->shape.type != SAMPLE_U8 || shape_has_bands(source->shape) || !offsets_fit)
        warp_sample_c(dst, source, positions);
    else if (source->taps == 1)
        sample_taps(dst, source, positions, 1);
    else if (source->taps == 2)
        sample_taps(dst, source, positions, 2);
    else
        sample_taps(dst, source, positions, 4);
}

static inline __m256d project_term(const struct warp_projection *projection, int i, __m256d x)
{
    return _mm256_add_pd(_mm256_mul_pd(_mm256_set1_pd(projection->at[i]), x),
                         _mm256_set1_pd(projection->start[i]));
}

static inline void store_positions(int32_t *dst, __m256d positions)
{
    positions = _mm256_max_pd(positions, _mm256_set1_pd(-WARP_FARTHEST));
    positions = _mm256_min_pd(positions, _mm256_set1_pd(WARP_FARTHEST));
    _mm_storeu_si128((void *)dst, _mm256_cvtpd_epi32(positions));
}

static void project(int32_t *restrict xs, int32_t *restrict ys, int first, int count,
                    const struct warp_projection *projection)
{
    __m256d x = _mm256_add_pd(_mm256_set1_pd(first), _mm256_setr_pd(0, 1, 2, 3));
    int i = 0;

    for (; i + 4 <= count; i += 4, x = _mm256_add_pd(x, _mm256_set1_pd(4))) {
        __m256d scale =
            _mm256_div_pd(_mm256_set1_pd(projection->scale), project_term(projection, 2, x));

        store_positions(xs + i, _mm256_mul_pd(project_term(projection, 0, x), scale));
        store_positions(ys + i, _mm256_mul_pd(project_term(projection, 1, x), scale));
    }
    warp_project_c(xs + i, ys + i, first + i, count - i, projection);
}

void warp_sample_kernels_avx2(struct warp_kernels *kernels)
{
    kernels->project = project;
    kernels->sample = sample;
}
