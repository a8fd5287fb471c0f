/* Look-up tables for u8 images. */
#include <string.h>

#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"

static bool channels_share_a_table(const struct byte_tables *tables, int channels)
{
    for (int c = 1; c < channels; c++) {
        if (memcmp(tables->channel[c], tables->channel[0], sizeof tables->channel[0]) != 0)
            return false;
    }
    return true;
}

static inline void look_up_pixels(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                                  const struct byte_tables *tables, int channels)
{
    for (size_t i = 0; i < pixels; i++, dst += channels, src += channels) {
#pragma GCC unroll 4
        for (int c = 0; c < channels; c++)
            dst[c] = tables->channel[c][src[c]];
    }
}

void byte_tables_row(const struct point_row *row)
{
    const struct byte_tables *tables = row->state;

    /* Constant channel counts let the inner loop unroll. */
    if (channels_share_a_table(tables, row->in.channels))
        row->dsp->pixel.look_up(row->dst, row->src, point_row_samples(row), tables->channel[0]);
    else if (row->in.channels == 2)
        look_up_pixels(row->dst, row->src, row->pixels, tables, 2);
    else if (row->in.channels == 3)
        look_up_pixels(row->dst, row->src, row->pixels, tables, 3);
    else
        look_up_pixels(row->dst, row->src, row->pixels, tables, 4);
}

void plan_byte_tables(struct plan *plan, const struct byte_tables *tables)
{
    struct byte_tables *earlier = plan_last_point_state(plan, byte_tables_row);

    if (!earlier) {
        plan_points(plan, &(struct point_stage){
                              .map = byte_tables_row,
                              .state = tables,
                              .state_size = sizeof *tables,
                          });
        return;
    }
    for (int c = 0; c < plan->shape.channels; c++) {
        for (int level = 0; level < 256; level++)
            earlier->channel[c][level] = tables->channel[c][earlier->channel[c][level]];
    }
}
