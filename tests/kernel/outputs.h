#ifndef TESTS_KERNEL_OUTPUTS_H
#define TESTS_KERNEL_OUTPUTS_H

#include "harness.h"

/* A guarded output for each form of a kernel, with the same contents at first. */
struct outputs {
    void *c, *simd;
    size_t size;
};

static inline struct outputs make_outputs(size_t size)
{
    void *first = random_bytes(size);

    return (struct outputs){ first, guarded_copy(first, size), size };
}

static inline void expect_equal(struct outputs outputs)
{
    expect_same(outputs.c, outputs.simd, outputs.size);
}

#endif
