/*
 * One image at a time through a chain, on memory that is reused. Opening an image plans its first
 * result; only a chain that cuts has more. No pixel is decoded until a result is run.
 */
#ifndef CHAIN_WORKER_H
#define CHAIN_WORKER_H

#include "chain/chain.h"
#include "codecs/profile/profile.h"
#include "engine/engine.h"

enum {
    MAX_RESULTS = 1 << 20,
    MAX_DEPTH = MAX_CUTS + 1, /* --copies cuts too */
    LONGEST_SUFFIX = MAX_DEPTH * CUTOUT_SUFFIX_SIZE,
};

/* The steps between two cuts, planned for one cutout. */
struct level {
    struct arena arena;
    struct plan plan;
    uint64_t key;
    struct buffer drawn; /* its steps, each after " + " */

    /* Unless it is the last. */
    const struct step *cutter;
    struct shared_rows rows;
    size_t index;
    struct cutout cutout;
};

/* Zero it, and set `threads`. */
struct worker {
    int threads;

    /* For the next open. */
    uint64_t key;        /* the item's, from hash_item_key */
    bool notes_draws;    /* for worker_format_drawn */
    bool keeps_metadata; /* EXIF, XMP and all else that an image file can take back */
    struct frame_choice frame;
    struct worker *leader; /* for a mask: its image's, which has just planned the same result */

    /* The worker's own. */
    const struct imgpre_chain *chain; /* NULL unless an image is open */
    struct reader reader;
    bool unused_channels[MAX_CHANNELS]; /* by --bands */
    struct profile_cache profiles;
    struct playback playback;
    struct sighting sightings[MAX_STEPS + 1]; /* by the step's place */
    struct level levels[MAX_DEPTH + 1];
    int depth;    /* the level of the current result */
    size_t index; /* of that result */
};

/* Reads the header of `source`, which is borrowed. Later failures also go to `error`. */
enum imgpre_status worker_open(struct worker *worker, const struct imgpre_chain *chain,
                               struct source *source, struct imgpre_error *error);

/* The same for pixels in memory. */
enum imgpre_status worker_open_image(struct worker *worker, const struct imgpre_chain *chain,
                                     const struct image *image, struct imgpre_error *error);

/* Plans the next result. After the last it clears *is_found, and checks the end of the source. */
enum imgpre_status worker_next(struct worker *worker, bool *is_found);

/* Safe at any time. */
void worker_close(struct worker *worker);
void worker_free(struct worker *worker);

/* After a failed open: whether the bytes are no sound file of any kind, as far as can be told. */
static inline bool worker_met_junk(const struct worker *worker)
{
    return worker->reader.is_junk;
}

/* About the open image. */

static inline bool worker_is_open(const struct worker *worker)
{
    return worker->chain != NULL;
}

/* NULL for pixels in memory. */
static inline const struct image_format *worker_format(const struct worker *worker)
{
    return worker->reader.format;
}

static inline const struct image_info *worker_info(const struct worker *worker)
{
    return &worker->reader.info;
}

/* As profile_find. */
static inline enum imgpre_status worker_find_profile(struct worker *worker,
                                                     struct profile **profile)
{
    return profile_find(&worker->profiles, &worker->reader.info, profile, worker->reader.error);
}

/* Its size, once it is oriented. */
static inline struct extent worker_upright(const struct worker *worker)
{
    return worker->levels[0].plan.source_size;
}

/* What the user should hear about the file, as far as it is read; or an empty text. */
static inline const char *worker_blemish(const struct worker *worker)
{
    return worker->reader.warning;
}

/* About the current result. */

/* The caller may add stages, and then pass it to engine_run. */
static inline struct plan *worker_plan(struct worker *worker)
{
    return &worker->levels[worker->depth].plan;
}

/* From the pixels as the file stores them, before any orientation, to the result. */
struct matrix worker_whole_move(struct worker *worker);

/* Whether the pixels have moved, or the image has another size or other channels. */
bool worker_reshapes(struct worker *worker);

/* What tells its name from those of the image's other results. */
void worker_get_suffix(const struct worker *worker, char suffix[LONGEST_SUFFIX + 1]);

/* Adds the text of a chain that draws and cuts nothing, and gives this result of this image. */
void worker_format_drawn(const struct worker *worker, struct buffer *out);

/* Adds those of its planning, and of as much as has run. */
void worker_get_warnings(const struct worker *worker, struct warnings *warnings);

/* What the chain's ending makes of it. Without one, that is one row of interleaved pixels. */
void worker_describe(const struct worker *worker, struct result_arrays *result);

/* Runs it into those arrays. data[i] has room for array i; after the first, NULL leaves one out. */
enum imgpre_status worker_run_arrays(struct worker *worker, void *const data[MAX_ARRAYS]);

#endif
