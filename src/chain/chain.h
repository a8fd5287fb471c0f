/* A parsed chain: its steps, and the options that hold for all of them. */
#ifndef CHAIN_CHAIN_H
#define CHAIN_CHAIN_H

#include "kernels/dsp.h"
#include "steps/tensor/tensorize.h"

enum { MAX_STEPS = 256, MAX_CUTS = 3 };

struct step {
    const struct step_type *type;
    struct param_set options;
    int place; /* in the chain, from 0 */
    struct step *next;
};

struct chain_options {
    struct plan_options plan;
    bool no_orient;
    bool fast_decode;
    bool read_everything; /* no option sets this: it is for commands that judge files */
};

/* A file that a step has read. */
struct chain_file {
    const char *path;
    const struct chain_file *next;
};

struct imgpre_chain {
    struct arena arena;
    struct dsp dsp;
    enum cpu cpu;
    int strip_rows; /* from IMGPRE_STRIP_ROWS; 0 lets the engine choose */

    struct chain_options options;
    struct param_set option_set;
    struct step *steps;
    int step_count;
    int cut_count;       /* of those, the ones that give many results */
    struct step *ending; /* the step with a sink that follows them, or NULL */
    bool may_have_masks; /* beside its images, so that --mask-fill has a use */

    /* Known once the chain is settled. */
    struct buffer recipe; /* text that parses to the same chain, with any preset spelt out */
    const char *warning;  /* about its options, or NULL */
    const struct chain_file *files;
    uint64_t fingerprint; /* of what those files held */
};

/* NULL unless the chain ends in tensorize. */
static inline const struct tensorize *chain_tensorize(const struct imgpre_chain *chain)
{
    const struct step *ending = chain->ending;

    return ending && ending->type == &step_tensorize ? ending->options.args : NULL;
}

#endif
