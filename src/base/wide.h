/* Unsigned sums of 128 bits, on any machine. */
#ifndef BASE_WIDE_H
#define BASE_WIDE_H

#include <stdint.h>

struct wide {
    uint64_t high, low;
};

static inline struct wide wide_add(struct wide a, struct wide b)
{
    uint64_t low = a.low + b.low;

    return (struct wide){ a.high + b.high + (low < a.low), low };
}

static inline struct wide wide_subtract(struct wide a, struct wide b)
{
    return (struct wide){ a.high - b.high - (a.low < b.low), a.low - b.low };
}

static inline struct wide wide_product(uint64_t a, uint32_t b)
{
    uint64_t upper = (a >> 32) * b;
    uint64_t lower = (a & UINT32_MAX) * b;

    return wide_add((struct wide){ upper >> 32, upper << 32 }, (struct wide){ 0, lower });
}

static inline double wide_to_double(struct wide value)
{
    return (double)value.high * 0x1p64 + (double)value.low;
}

#endif
