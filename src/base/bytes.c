#include "base/bytes.h"

#include <string.h>

/* With a constant size, this compiles to a load, a byte swap and a store. */
static inline void swap_items(uint8_t *dst, const uint8_t *src, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t item = 0;

        memcpy(&item, src + i * size, size);
        item = __builtin_bswap64(item) >> (64 - 8 * size);
        memcpy(dst + i * size, &item, size);
    }
}

void swap_bytes(void *dst, const void *src, size_t count, size_t size)
{
    if (size == 2)
        swap_items(dst, src, count, 2);
    else if (size == 4)
        swap_items(dst, src, count, 4);
    else if (size == 8)
        swap_items(dst, src, count, 8);
    else
        memmove(dst, src, count);
}
