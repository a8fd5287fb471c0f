/*
 * What a random step has to work with: numbers that follow from a key, and a way to type plain
 * steps. Those are planned just as if the user had typed them, and are what the manifest shows.
 *
 * Planning again, a mask's plan, any thread and any machine must all draw alike. So a draw may
 * depend on nothing but its options and the image's size, and on no libm function that rounds.
 */
#ifndef STEPS_RANDOM_DRAW_H
#define STEPS_RANDOM_DRAW_H

#include "engine/plan.h"

struct draw {
    uint64_t key;
    uint64_t count; /* of the numbers drawn so far */
    struct plan *plan;
    void (*take_step)(struct draw *draw, const char *text);
};

/* From `low` up to `high`. */
double draw_uniform(struct draw *draw, double low, double high);

/* The same, but uniform in its logarithm. Both ends are above zero. */
double draw_log_uniform(struct draw *draw, double low, double high);

/* Uniform, and then rounded so that it is short to write: there are at least 100000 outcomes. */
double draw_decimal(struct draw *draw, double low, double high);

/* Either end may come. */
int draw_integer(struct draw *draw, int low, int high);

bool draw_chance(struct draw *draw, double chance);

/* Plans one step, such as "crop --box 0,0,8,8". Write reals with number_format, never with %g. */
void draw_step(struct draw *draw, const char *format, ...) PRINTF_LIKE(2, 3);

/* Of the image after the steps so far. */
static inline struct extent draw_size(const struct draw *draw)
{
    return (struct extent){ draw->plan->shape.width, draw->plan->shape.height };
}

#endif
