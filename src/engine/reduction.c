#include "engine/reduction.h"

#include "codecs/image_format.h"

/* The step is left at least this much shrinking to do, which hides the decoder's blocks. */
enum { SHRINK_LEFT = 2, LARGEST_FACTOR = 8 };

static int reduce_source(struct reader *reader, struct shape shape, struct extent target)
{
    int factor = LARGEST_FACTOR;

    if (!reader || !reader->format->reading->reduce)
        return 1;
    while (factor > 1 && (shape.width / factor / SHRINK_LEFT < target.width ||
                          shape.height / factor / SHRINK_LEFT < target.height))
        factor /= 2;
    return factor > 1 ? reader->format->reading->reduce(reader, factor) : 1;
}

struct area plan_reduce(struct plan *plan, struct extent target)
{
    struct supply *supply = &plan->supply;
    int factor = plan->may_reduce ? reduce_source(supply->reader, plan->shape, target) : 1;

    plan->may_reduce = false;
    if (factor == 1)
        return (struct area){ 0, 0, plan->shape.width, plan->shape.height };

    struct rect full = supply->pixels.rect;
    struct area picture = { 0, 0, (double)full.width / factor, (double)full.height / factor };

    plan->shape = supply->reader->info.shape;
    supply->pixels = view_packed(NULL, plan->shape);
    for (struct stage *stage = plan->first; stage; stage = stage->next) {
        stage->in = plan->shape;
        stage->reduce(stage, factor, &picture);
        plan->shape = stage->out;
    }
    return picture;
}
