/* A step of a chain: its options, its words for the manual, and how it plans an image. */
#ifndef STEPS_STEP_H
#define STEPS_STEP_H

#include "base/number_table.h"
#include "base/suggest.h"
#include "engine/options/param.h"
#include "engine/plan.h"
#include "steps/sink.h"

/* What help and the manual say about a command. Plain ASCII; they do the wrapping. */
struct manual {
    const char *summary; /* one short phrase, in lower case */
    /* Paragraphs, with a blank line between. A line that starts with two spaces stays as it is. */
    const char *description;
    const char *matches; /* which peer it equals, and how closely; may be NULL */
    /* Whole shell lines; ends with NULL. The tests run them. */
    const char *const *examples;
};

/* What a step may use while its options are checked. */
struct step_setup {
    const struct param_set *options;  /* for param_given */
    const struct step_type *previous; /* the step before this one, or NULL */
    bool is_mask;                     /* the chain is for label images */
    struct arena *arena;              /* lives as long as the chain */
    struct imgpre_error *error;
    /* Steps never open files; the chain reads them. Messages name the file. */
    enum imgpre_status (*load_image)(const struct step_setup *setup, const char *path,
                                     struct image *image);
    enum imgpre_status (*load_table)(const struct step_setup *setup, const char *path,
                                     struct number_table *table);
    /* `count` floats for `option`: a list with commas (one value serves all), or a .npy file. */
    enum imgpre_status (*load_vector)(const struct step_setup *setup, const char *option,
                                      const char *text, size_t count, float **values);
    /* For a file that the caller has read itself. */
    enum imgpre_status (*note_file)(const struct step_setup *setup, const char *path);
    /* Has the command show a copy of `text` before it starts. A later one replaces it. */
    enum imgpre_status (*warn)(const struct step_setup *setup, const char *text);
    void *loader;
};

enum { CUTOUT_SUFFIX_SIZE = 32 };

/* A rectangle of an image that goes through the rest of the chain as an image of its own. */
struct cutout {
    struct rect rect;
    char suffix[CUTOUT_SUFFIX_SIZE]; /* for the stem of its output's name */
};

struct draw;

struct step_type {
    const char *name;
    struct manual manual;
    const struct param *params;
    size_t args_size;
    bool geometric; /* it only moves pixels, and so may run on a --mask */
    /* It takes any number of channels. Other steps only ever see gray or RGB, with any alpha. */
    bool takes_bands;
    bool minds_no_data; /* it mixes no samples, or sees to the missing ones itself */
    /* For a geometric step that may take --chance, as all the others may: if it keeps the size. */
    bool (*keeps_size)(const void *args);
    /*
     * Optional. Runs once, before any input is touched: checks what the table cannot, and may keep
     * in `args` whatever follows from the options alone. Fails with IMGPRE_ERR_ARGUMENT and a
     * message that names the option; the chain adds the step's name.
     */
    enum imgpre_status (*setup)(void *args, const struct step_setup *setup);
    /* Runs for each image, on any thread: adds the stages that turn plan->shape into the result. */
    void (*plan)(struct plan *plan, const void *args);
    /*
     * In place of `plan`, for a step that gives many results: fills cutout `index` of the image, or
     * returns false past the last. There is at least one; none is taller than the first, or starts
     * above an earlier one.
     */
    bool (*cut)(const void *args, struct extent image, size_t index, struct cutout *cutout);
    /* In place of `plan`, for a random step: types any number of plain ones; see random/draw.h. */
    void (*draw)(struct draw *draw, const void *args);
    /* For a step that has both `plan` and `draw`: whether its options ask for `draw`. */
    bool (*is_random)(const void *args);
    /* Beside `plan`, for a step that ends a chain. */
    const struct step_sink *sink;
};

/* For `keeps_size`. */
static inline bool step_always(const void *args)
{
    (void)args;
    return true;
}

static inline bool step_type_draws(const struct step_type *type, const void *args)
{
    return type->draw && (!type->is_random || type->is_random(args));
}

/* Calls the type's `plan`, on channels and samples that it can take. */
void step_plan(const struct step_type *type, struct plan *plan, const void *args);

struct step_family {
    const char *title;
    const struct step_type *const *steps; /* ends with NULL */
};

/* Every step that gives images, in the manual's order; ends with a zeroed row. */
extern const struct step_family step_families[];

/* One of those, or one that ends a chain; NULL if there is none. */
const struct step_type *step_find(const char *name);

/* Offers every name that step_find knows. */
void suggestion_offer_steps(struct suggestion *suggestion);

#endif
