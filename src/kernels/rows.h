#ifndef KERNELS_ROWS_H
#define KERNELS_ROWS_H

#include <stddef.h>
#include <stdint.h>

/* For a loop that each caller specialises, by passing constants. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Rows of any type, for the kernels that read or write more than one. */
struct rows {
    uint8_t *data;
    ptrdiff_t stride; /* in bytes; may be negative */
};

/* The same rows, from row y and `offset` bytes into it. */
static inline struct rows rows_at(struct rows rows, ptrdiff_t offset, ptrdiff_t y)
{
    return (struct rows){ rows.data + y * rows.stride + offset, rows.stride };
}

#endif
