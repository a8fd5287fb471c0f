/*
 * The plan for one image: a list of stages, each of which makes rows from the rows before it.
 *
 * A stage must give the same pixels however its output is cut up: for any region, any strip height
 * and any thread. It works in the coordinates of the whole image, and touches only the pixels that
 * it declared it needs. A failure sticks to the plan, so steps add stages without checking each.
 */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "base/image.h"
#include "base/matrix.h"
#include "base/status.h"
#include "codecs/metadata.h"
#include "engine/clip.h"

struct dsp;
struct plan;
struct reader;
struct shared_rows;
struct tiling;

enum { MAX_WARNINGS = 4 };

/* A rectangle whose edges may lie inside pixels. */
struct area {
    double x, y, width, height;
};

enum access {
    /* Each pixel comes from the pixel in the same place. */
    ACCESS_POINT,
    /* Each strip comes from the window that `needs` names. Later strips never need earlier rows. */
    ACCESS_WINDOW,
    /* All of needs(region) is in memory before the first row is made. */
    ACCESS_WHOLE,
};

struct stage {
    enum access access;
    struct shape out; /* if left zero, the same as the input */
    /* plan_add copies `state_size` bytes. With a size of zero it keeps the pointer instead. */
    void *state;
    size_t state_size;

    /*
     * The input that the output pixels in `out` depend on; the planner clamps it to the image.
     * Without it, a window is `out` grown by `radius`, and a whole stage gets the whole image.
     */
    struct rect (*needs)(const struct stage *stage, struct rect out);
    struct extent radius;

    /* Optional. Runs once `region` is known: builds tables for it, and sets `scratch_size`. */
    void (*prepare)(struct stage *stage, struct plan *plan);

    /*
     * Optional, for whole stages. Runs once before the first row, and may fill memory that
     * `prepare` allocated. It may use parallel_for with `threads`, which equals plan->threads.
     */
    void (*analyse)(const struct stage *stage, const struct view *src, int threads);

    /*
     * Fills `dst`: some rows of `region`, in all its columns. `src` holds at least needs(dst->rect)
     * and does not overlap `dst`. Threads run this at once, each with its own aligned `scratch`,
     * which starts zeroed and is kept from call to call. Cannot fail, and leaves `state` alone.
     */
    void (*run)(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch);
    size_t scratch_size;
    int min_strip_rows; /* a wish for taller strips, when each costs much to start */

    /*
     * Optional: lets the source be decoded `factor` times smaller. `in` is the smaller input, where
     * the picture lies in *picture. Sets `out`, and moves *picture to its place there.
     */
    void (*reduce)(struct stage *stage, int factor, struct area *picture);

    /* Filled by the planner. */
    const struct dsp *dsp;
    struct shape in;
    struct rect region; /* the part of the output that later stages need */
    struct stage *previous, *next;
};

enum alpha_mode { ALPHA_WHITE, ALPHA_BLACK, ALPHA_DROP };

/* Options that hold for a whole chain. */
struct plan_options {
    enum alpha_mode alpha;
    bool mask; /* samples are labels: sample the nearest pixel, and fill with mask_fill */
    int mask_fill;
    uint64_t max_pixels;
};

/* What is known about the pixels so far. plan_add leaves these alone: steps update them. */
struct traits {
    bool is_binary;     /* two levels, which JPEG would smear */
    bool is_one_bit;    /* a file is to have one bit a pixel, while there is one channel of u8 */
    bool is_signed;     /* f32 with negative values, which no integer format holds */
    bool is_filled;     /* a fill may have added a label that a mask's palette lacks */
    bool color_changed; /* another colour space than the source's, so its ICC profile is wrong */
    bool is_remapped;   /* the numbers no longer measure what the source's did */
    bool is_palette;    /* the colours were a palette's, so they may have been labels */
    bool is_blended;    /* resampled, by more than the nearest pixel */
    bool assumes_alpha; /* the last channel of an array was taken for it */
    bool drops_bands;   /* only their picture was kept, and the user did not ask for that */
    struct label_range labels;
    struct no_data no_data;
};

/* What a step has seen in an image's pixels, and must know again to move the mask alike. */
struct sighting {
    struct rect content;
    double slope; /* of its lines: rows down for each column */
};

/* Where a plan's pixels come from: a decoder, the rows of another plan, or else memory. */
struct supply {
    struct reader *reader;
    struct shared_rows *shared;
    struct rect cutout; /* of the shared rows */
    struct view pixels; /* all of the source; only memory has data */
};

/* Constant texts, each shown once a run. A running stage may add one, from any thread. */
struct warnings {
    _Atomic(const char *) texts[MAX_WARNINGS];
};

struct plan {
    struct shape shape; /* of the image after the stages so far */
    struct traits traits;
    struct extent source_size; /* once it is upright */
    struct matrix transform;   /* from the source to `shape`; (0, 0) is the corner of a pixel */
    const struct clip *clips;  /* the latest first */
    bool may_reduce;           /* under --fast-decode, while every stage so far allows it */
    struct warnings warnings;
    struct extent padded_size;   /* if tensorize pads the result as it stores it */
    const struct tiling *tiling; /* from a grid step, for tensorize */

    struct supply supply;
    struct sighting *sighting; /* of the step being planned: see look.h */
    bool follows_image;        /* it is a mask's plan, and the sighting is its image's */
    const struct plan_options *options;
    const struct dsp *dsp;
    int threads;
    int strip_rows;      /* 0 lets the engine choose */
    struct arena *arena; /* lives until the image is done */

    struct stage *first, *last;
    enum imgpre_status status;
    bool is_passed_over; /* the failure is no fault: the chain does not want this image */
    struct imgpre_error *error;
};

/* Adds a constant text, unless it is NULL, there already, or one too many. */
void warnings_add(struct warnings *warnings, const char *text);

static inline void plan_warn(struct plan *plan, const char *text)
{
    warnings_add(&plan->warnings, text);
}

/* Adds a copy of `stage`, which takes plan->shape as its input, and updates plan->shape. */
void plan_add(struct plan *plan, const struct stage *stage);

/* Aligned, uninitialised memory; or NULL, and the plan has failed. */
void *plan_alloc(struct plan *plan, size_t count, size_t size);

/* Checks what will be made or held against --max-pixels. False if the plan has failed. */
bool plan_check_pixels(struct plan *plan, int width, int height);

/* Allocates pixels for `rect`, within --max-pixels. False if the plan has failed. */
bool plan_alloc_view(struct plan *plan, struct view *view, struct rect rect, size_t pixel_size);

/* Checks a size computed in floating point against MAX_SIDE. False if the plan has failed. */
bool plan_check_size(struct plan *plan, double width, double height);

/* Only the first failure is kept. */
void plan_fail(struct plan *plan, enum imgpre_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Records that a step has resampled the pixels by mixing them. */
void plan_blend(struct plan *plan);

/* Records that a step moved the pixels by `step`. */
void plan_move(struct plan *plan, struct matrix step);

/* The size of the picture that plan->transform leads into. */
static inline struct extent plan_result_size(const struct plan *plan)
{
    struct extent size = { plan->shape.width, plan->shape.height };

    return plan->padded_size.width ? plan->padded_size : size;
}

/* Records that what is now outside plan->shape is gone. For a step that may lose pixels. */
void plan_clip(struct plan *plan);

/* The input that `stage` reads to make `out`, inside the image and never empty. */
struct rect stage_needs(const struct stage *stage, struct rect out);

#endif
