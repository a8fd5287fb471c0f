/*
 * How the SIMD forms of across_u8 work. A batch of rows is transposed into the scratch, so that one
 * vector holds a sample from every row. All of its lanes then share each weight, and no shuffle
 * depends on the scale or on the channel count. The sums are transposed back.
 */
#ifndef KERNELS_RESAMPLE_BATCH_H
#define KERNELS_RESAMPLE_BATCH_H

#include "kernels/resample.h"

typedef uint8_t *batch_rows[RESAMPLE_BATCH];

struct batch_kernels {
    size_t block; /* the bytes of each row that these two transpose, from `offset` on */
    void (*to_columns)(uint8_t *columns, const batch_rows rows, size_t offset);
    void (*to_rows)(const batch_rows rows, const uint8_t *columns, size_t offset);
    /* May read and write into the scratch's slack. */
    void (*weigh)(uint8_t *dst, const uint8_t *src, int channels, const struct filter_bank *bank);
};

/* A short batch repeats its last row. */
static ALWAYS_INLINE void point_at_batch(batch_rows batch, struct rows rows, int top, int height)
{
    for (int i = 0; i < RESAMPLE_BATCH; i++)
        batch[i] = rows_at(rows, 0, min_int(top + i, height - 1)).data;
}

static ALWAYS_INLINE void load_batch(uint8_t *columns, const batch_rows rows, size_t size,
                                     struct batch_kernels kernels)
{
    if (size < kernels.block) {
        for (size_t i = 0; i < size * RESAMPLE_BATCH; i++)
            columns[i] = rows[i % RESAMPLE_BATCH][i / RESAMPLE_BATCH];
        return;
    }
    for (size_t next = 0; next < size; next += kernels.block) {
        size_t offset = min_size(next, size - kernels.block);

        kernels.to_columns(columns + offset * RESAMPLE_BATCH, rows, offset);
    }
}

static ALWAYS_INLINE void store_batch(const batch_rows rows, const uint8_t *columns, size_t size,
                                      struct batch_kernels kernels)
{
    if (size < kernels.block) {
        for (size_t i = 0; i < size * RESAMPLE_BATCH; i++)
            rows[i % RESAMPLE_BATCH][i / RESAMPLE_BATCH] = columns[i];
        return;
    }
    for (size_t next = 0; next < size; next += kernels.block) {
        size_t offset = min_size(next, size - kernels.block);

        kernels.to_rows(rows, columns + offset * RESAMPLE_BATCH, offset);
    }
}

static ALWAYS_INLINE void across_in_batches(struct rows dst, struct rows src, int height,
                                            int channels, const struct filter_bank *bank,
                                            uint8_t *scratch, struct batch_kernels kernels)
{
    uint8_t *sums = scratch + resample_input_size(bank, channels);
    batch_rows rows;

    for (int top = 0; top < height; top += RESAMPLE_BATCH) {
        point_at_batch(rows, src, top, height);
        load_batch(scratch, rows, (size_t)bank->inputs * (size_t)channels, kernels);
        kernels.weigh(sums, scratch, channels, bank);
        point_at_batch(rows, dst, top, height);
        store_batch(rows, sums, (size_t)bank->outputs * (size_t)channels, kernels);
    }
}

#endif
