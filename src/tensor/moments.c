/*
 * Blocks are summed in f32, which keeps up with memory. A block for which that loses too much is
 * summed again in double, from the cache. Only the values decide which, so the bits never vary.
 */
#include "tensor/moments.h"

#include <float.h>

#include "base/dtype.h"
#include "base/size.h"

enum {
    BLOCK = 64 * QUICK_SUM_LANES,
    /* The spread is a difference, which magnifies the rounding of the sums by up to this. */
    MOST_CANCELLATION = 8,
};

/* Above this, squares that underflowed in f32 are too small a part of their sum to matter. */
static const double least_squares = BLOCK * (FLT_MIN / FLT_EPSILON);

static struct moments from_sums(struct sums sums, double count, double centre)
{
    double mean = sums.values / count;

    return (struct moments){ count, centre + mean, sums.squares - sums.values * mean };
}

static struct moments careful_moments(const struct tensor_kernels *rows, const void *samples,
                                      size_t count, enum imgpre_dtype dtype)
{
    float widened[BLOCK];
    const float *values = samples;

    if (dtype != IMGPRE_F32) {
        rows->widen(widened, samples, count, dtype);
        values = widened;
    }
    return from_sums(rows->careful_sums(values, count, values[0]), (double)count, values[0]);
}

static struct moments block_moments(const struct tensor_kernels *rows, const void *samples,
                                    size_t count, enum imgpre_dtype dtype)
{
    if (count % QUICK_SUM_LANES == 0) {
        struct sums sums = rows->quick_sums(samples, count, dtype);
        struct moments moments = from_sums(sums, (double)count, 0);

        if (sums.squares >= least_squares && sums.squares <= FLT_MAX &&
            sums.squares <= moments.spread * MOST_CANCELLATION)
            return moments;
    }
    return careful_moments(rows, samples, count, dtype);
}

/* Chan, Golub and LeVeque's update. */
struct moments moments_merge(struct moments a, struct moments b)
{
    double count = a.count + b.count;
    double distance = b.mean - a.mean;
    double shift = distance * (b.count / count);

    return (struct moments){ count, a.mean + shift,
                             a.spread + b.spread + distance * shift * a.count };
}

struct moments moments_of(const struct tensor_kernels *rows, const void *samples, size_t count,
                          enum imgpre_dtype dtype)
{
    size_t element_size = dtype_size(dtype);
    struct moments all = { 0 };

    for (size_t done = 0; done < count; done += BLOCK) {
        const char *block = (const char *)samples + done * element_size;

        all = moments_merge(all, block_moments(rows, block, min_size(BLOCK, count - done), dtype));
    }
    return all;
}
