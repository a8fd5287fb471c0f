/* Resizing to a known size: by which arithmetic. */
#ifndef STEPS_RESIZE_RESAMPLING_H
#define STEPS_RESIZE_RESAMPLING_H

#include "steps/resize/stages.h"

enum filter { FILTER_NEAREST, FILTER_BOX, FILTER_BILINEAR, FILTER_BICUBIC, FILTER_LANCZOS };
enum antialias { ANTIALIAS_ON, ANTIALIAS_OFF, ANTIALIAS_GAUSS };

/* The choices of --filter and --like. */
extern const char *const resize_filter_names[];
extern const char *const resize_peer_names[];

/* How the pixels are made. Leave the last two zero unless they were typed. */
struct resampling {
    enum filter filter;
    enum peer like;
    enum antialias antialias;
    double reducing_gap;
};

/* Refuses what the peer does not have. */
enum imgpre_status resampling_check(const struct resampling *how, struct imgpre_error *error);

/* Records the move too. */
void plan_resize_to(struct plan *plan, struct extent size, const struct resampling *how);

#endif
