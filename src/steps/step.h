/* A step of a chain: its options, its words for the manual, and how it plans an image. */
#ifndef STEPS_STEP_H
#define STEPS_STEP_H

#include "base/number_table.h"
#include "engine/options/param.h"
#include "engine/plan.h"

/* What help and the manual say about a command. Plain ASCII; they do the wrapping. */
struct manual {
    const char *summary; /* one short phrase, in lower case */
    /* Paragraphs, separated by a blank line. A line that starts with two spaces is kept as it is.
     */
    const char *description;
    const char *matches; /* which peer it equals, and how closely; may be NULL */
    /* Whole shell lines; ends with NULL. The tests run them. */
    const char *const *examples;
};

/* What a step may use while its options are checked. */
struct step_setup {
    const struct param_set *options; /* for param_given */
    struct arena *arena;             /* lives as long as the chain */
    struct imgpre_error *error;
    /* Steps never open files; the chain reads them. Messages name the file. */
    enum imgpre_status (*load_image)(const struct step_setup *setup, const char *path,
                                     struct image *image);
    enum imgpre_status (*load_table)(const struct step_setup *setup, const char *path,
                                     struct number_table *table);
    void *loader;
};

struct step_type {
    const char *name;
    struct manual manual;
    const struct param *params;
    size_t args_size;
    bool geometric; /* it only moves pixels, and so may run on a --mask */
    /*
     * Optional. Runs once, before any input is touched: checks what the table cannot, and may keep
     * in `args` whatever follows from the options alone. Fails with IMGPRE_ERR_ARGUMENT and a
     * message that names the option; the chain adds the step's name.
     */
    enum imgpre_status (*setup)(void *args, const struct step_setup *setup);
    /* Runs for each image, on any thread: adds the stages that turn plan->shape into the result. */
    void (*plan)(struct plan *plan, const void *args);
};

/* Every step, in the manual's order; ends with NULL. */
extern const struct step_type *const step_registry[];

const struct step_type *step_find(const char *name);

#endif
