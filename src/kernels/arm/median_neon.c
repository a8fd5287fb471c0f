#include <arm_neon.h>

#include "kernels/median.h"

typedef uint8x16_t lanes;

static inline lanes lanes_load(const uint8_t *address)
{
    return vld1q_u8(address);
}

static inline void lanes_store(uint8_t *address, lanes value)
{
    vst1q_u8(address, value);
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return vminq_u8(a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return vmaxq_u8(a, b);
}

typedef struct {
    uint16x8_t low, high;
} tally;

static inline tally tally_fill(int value)
{
    return (tally){ vdupq_n_u16((uint16_t)value), vdupq_n_u16((uint16_t)value) };
}

static inline tally tally_raise(tally counts, int amount)
{
    uint16x8_t each = vdupq_n_u16((uint16_t)amount);

    return (tally){ vaddq_u16(counts.low, each), vaddq_u16(counts.high, each) };
}

static inline tally tally_add(tally counts, const median_counts *column)
{
    uint8x16_t bytes = vld1q_u8((const uint8_t *)column);

    return (tally){ vaddw_u8(counts.low, vget_low_u8(bytes)), vaddw_high_u8(counts.high, bytes) };
}

static inline tally tally_subtract(tally counts, const median_counts *column)
{
    uint8x16_t bytes = vld1q_u8((const uint8_t *)column);

    return (tally){ vsubw_u8(counts.low, vget_low_u8(bytes)), vsubw_high_u8(counts.high, bytes) };
}

static inline size_t tally_negatives(tally counts)
{
    return vaddvq_u16(vsraq_n_u16(vshrq_n_u16(counts.low, 15), counts.high, 15));
}

#include "kernels/median_histogram.h"
#include "kernels/median_network.h"

static void median_network_u8_neon(const struct median_band *band)
{
    if (band->length < sizeof(lanes))
        median_network_u8_c(band);
    else
        median_network(band);
}

void median_kernels_neon(struct median_kernels *kernels)
{
    kernels->network_u8 = median_network_u8_neon;
    kernels->columns_medians = columns_medians;
    kernels->columns_add = columns_add;
    kernels->columns_slide = columns_slide;
}
