#include "kernels/median.h"

typedef uint8_t lanes;

static inline lanes lanes_load(const uint8_t *address)
{
    return *address;
}

static inline void lanes_store(uint8_t *address, lanes value)
{
    *address = value;
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return a < b ? a : b;
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return a > b ? a : b;
}

/* The counts wrap, and stand for signed numbers. */
typedef struct {
    uint16_t bins[MEDIAN_BINS];
} tally;

static inline tally tally_raise(tally counts, int amount)
{
    for (int i = 0; i < MEDIAN_BINS; i++)
        counts.bins[i] += amount;
    return counts;
}

static inline tally tally_fill(int value)
{
    return tally_raise((tally){ 0 }, value);
}

static inline tally tally_add(tally counts, const median_counts *column)
{
    for (int i = 0; i < MEDIAN_BINS; i++)
        counts.bins[i] += ((const uint8_t *)column)[i];
    return counts;
}

static inline tally tally_subtract(tally counts, const median_counts *column)
{
    for (int i = 0; i < MEDIAN_BINS; i++)
        counts.bins[i] -= ((const uint8_t *)column)[i];
    return counts;
}

static inline size_t tally_negatives(tally counts)
{
    uint16_t negatives = 0;

    for (int i = 0; i < MEDIAN_BINS; i++)
        negatives += counts.bins[i] >> 15;
    return negatives;
}

#include "kernels/median_histogram.h"
#include "kernels/median_network.h"

void median_network_u8_c(const struct median_band *band)
{
    median_network(band);
}

void median_kernels_init(struct median_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct median_kernels){
        .network_u8 = median_network_u8_c,
        .network_f32 = median_network_f32_c,
        .columns_add = columns_add,
        .columns_slide = columns_slide,
        .columns_medians = columns_medians,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        median_kernels_avx2(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        median_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
