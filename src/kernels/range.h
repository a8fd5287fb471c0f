/* Finding the range of samples, and mapping it to another. Each sample has a lane of its own. */
#ifndef KERNELS_RANGE_H
#define KERNELS_RANGE_H

#include "base/cpu.h"
#include "base/image.h"

/* The SIMD forms are fastest on a multiple of this many samples. */
enum { RANGE_BLOCK = 32 };

/* Sample i becomes (v - lows[i]) * factors[i], within 0 and white, and rounded half to even. */
struct range_map {
    enum sample_type from, to;
    const float *lows, *factors;
    /* If set, `no_data` and NaN become 0, and nothing else does. Otherwise a float keeps a NaN. */
    bool has_no_data;
    float no_data;
};

struct range_kernels {
    /* Takes sample i into lows[i] and highs[i], of its own type, if it is finite and not `no_data`.
     */
    void (*widen)(void *lows, void *highs, const void *src, size_t count, enum sample_type type,
                  float no_data);
    void (*map)(void *dst, const void *src, size_t count, const struct range_map *map);
};

void range_kernels_init(struct range_kernels *kernels, enum cpu cpu);
void range_kernels_avx2(struct range_kernels *kernels);
void range_kernels_avx512(struct range_kernels *kernels);

void range_map_avx2(void *dst, const void *src, size_t count, const struct range_map *map);

#endif
