/* Pillow's Image.reduce: each block of bytes becomes its mean. */
#include "steps/resize/stages.h"

enum { MEAN_BITS = 24 };

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct extent *block = stage->state;

    return (struct rect){ out.x * block->width, out.y * block->height, out.width * block->width,
                          out.height * block->height };
}

/* Pillow's reciprocal is rounded down, so a mean can be too. */
static void store_mean(uint8_t *dst, const struct view *src, struct rect block, int channels)
{
    uint64_t count = (uint64_t)block.width * (uint64_t)block.height;
    uint64_t reciprocal = (uint64_t)((float)(1 << MEAN_BITS) / (float)count);

    for (int channel = 0; channel < channels; channel++) {
        uint64_t sum = count / 2;

        for (int y = block.y; y < rect_bottom(block); y++) {
            const uint8_t *row = view_at(src, block.x, y);

            for (int x = 0; x < block.width; x++)
                sum += row[x * channels + channel];
        }
        dst[channel] = (uint8_t)(sum * reciprocal >> MEAN_BITS);
    }
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        for (int x = dst->rect.x; x < rect_right(dst->rect); x++)
            store_mean(view_at(dst, x, y), src, stage_needs(stage, (struct rect){ x, y, 1, 1 }),
                       stage->in.channels);
    }
}

void plan_block_means(struct plan *plan, struct extent block)
{
    struct shape in = plan->shape;
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = shape_with_size(in, divide_up(in.width, block.width),
                               divide_up(in.height, block.height)),
        .state = &block,
        .state_size = sizeof block,
        .needs = needs,
        .run = run,
    };

    plan_add(plan, &stage);
}
