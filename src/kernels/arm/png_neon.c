/* The forward filters need nothing here: NEON is what the portable loops are vectorised for. */
#include <arm_neon.h>

#include "kernels/png.h"

struct neighbours {
    uint8x8_t left, corner;
};

static inline uint8x8_t paeth(uint8x8_t left, uint8x8_t up, uint8x8_t corner)
{
    uint8x8_t from_left = vabd_u8(up, corner);
    uint8x8_t from_up = vabd_u8(left, corner);
    uint8x8_t from_corner = vqmovn_u16(vabdq_u16(vaddl_u8(left, up), vshll_n_u8(corner, 1)));
    uint8x8_t nearer = vbsl_u8(vcle_u8(from_left, from_up), left, up);

    return vbsl_u8(vcle_u8(vmin_u8(from_left, from_up), from_corner), nearer, corner);
}

static inline uint32_t unfilter_pixel(enum row_filter filter, struct neighbours *neighbours,
                                      uint32_t difference_bytes, uint32_t up_bytes)
{
    uint8x8_t up = vcreate_u8(up_bytes);
    uint8x8_t prediction = neighbours->left;

    if (filter == ROW_FILTER_AVERAGE)
        prediction = vhadd_u8(neighbours->left, up);
    else if (filter == ROW_FILTER_PAETH)
        prediction = paeth(neighbours->left, up, neighbours->corner);
    neighbours->left = vadd_u8(prediction, vcreate_u8(difference_bytes));
    neighbours->corner = up;
    return vget_lane_u32(vreinterpret_u32_u8(neighbours->left), 0);
}

#include "kernels/png_unfilter_walk.h"

void png_kernels_neon(struct png_kernels *kernels)
{
    kernels->unfilter = unfilter_by_pixels;
}
