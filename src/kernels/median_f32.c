/* The portable sorting network for f32 samples, which it compares by their keys. */
#include <string.h>

#include "kernels/median.h"

typedef int32_t lanes;

static inline lanes lanes_load(const uint8_t *address)
{
    int32_t bits;

    memcpy(&bits, address, sizeof bits);
    return median_key(bits);
}

static inline void lanes_store(uint8_t *address, lanes key)
{
    int32_t bits = median_flip(key);

    memcpy(address, &bits, sizeof bits);
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return min_int(a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return max_int(a, b);
}

#include "kernels/median_network.h"

void median_network_f32_c(const struct median_band *band)
{
    median_network(band);
}
