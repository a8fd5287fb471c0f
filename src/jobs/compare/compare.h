/* compare: how far two tensors or images lie apart, and what may be the reason. */
#ifndef JOBS_COMPARE_COMPARE_H
#define JOBS_COMPARE_COMPARE_H

#include "jobs/compare/causes.h"

/* One of the two. An image is held as a tensor of H x W x C. */
struct side {
    struct tensor_input input;
    bool is_image;
    enum layout layout;
    uint64_t nans, infinities;
};

/* Zero it, and open both sides. It must not move. */
struct comparison {
    struct side sides[2];
    double tolerance;

    bool is_measured;   /* false if the shapes have nothing in common */
    bool layouts_clash; /* the values were paired across two layouts */
    uint64_t count;
    uint64_t differing; /* pairs beyond the tolerance */
    uint64_t unmatched; /* those of them with a NaN or an infinity that the other lacks */

    /* Over the finite pairs. */
    double largest_error, mean_error, mean_square_error;
    double peak;    /* the range of values, for the PSNR */
    uint64_t worst; /* the index in the first side, in C order, of the largest error */

    struct causes causes;
};

/* `chain` has the options for decoding an image. */
enum imgpre_status side_open(struct side *side, const char *path, const char *key,
                             const struct imgpre_chain *chain, int threads,
                             const struct observer *observer, struct imgpre_error *error);

enum imgpre_status comparison_run(struct comparison *comparison, struct imgpre_error *error);
void comparison_free(struct comparison *comparison);

static inline bool comparison_passes(const struct comparison *comparison)
{
    return comparison->is_measured && !comparison->layouts_clash && comparison->differing == 0;
}

#endif
