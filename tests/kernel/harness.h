/*
 * Holds each SIMD kernel against its C form. It needs only libc, so it also runs under qemu.
 * A test file defines `kernel_checks`; the harness runs each many times, on fresh random input,
 * at every level that the CPU has.
 */
#ifndef TESTS_KERNEL_HARNESS_H
#define TESTS_KERNEL_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/dsp.h"

struct kernel_check {
    const char *name;
    void (*run)(const struct dsp *c, const struct dsp *simd);
};

/* Ends with a zeroed row. */
extern const struct kernel_check kernel_checks[];

/* Inclusive. */
int random_int(int low, int high);
float random_float(float low, float high);

/* From 0 or 1 up to a few hundred, and often near a vector's width. */
int random_length(int shortest);

/*
 * Memory for one round, which the harness frees. A guard page stands directly after it or, in other
 * rounds, directly before it. Bytes are random, and in some rounds only 0 and 255.
 */
void *random_bytes(size_t size);
float *random_floats(size_t count, float low, float high);

/* A guarded copy: give each form of a kernel its own output, with the same contents before. */
void *guarded_copy(const void *data, size_t size);

/* Ends the program with the check's name and round if the bytes differ. */
void expect_same(const void *expected, const void *actual, size_t size);

#endif
