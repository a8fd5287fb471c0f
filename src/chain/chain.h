/* A parsed chain: its steps, and the options that hold for all of them. */
#ifndef CHAIN_CHAIN_H
#define CHAIN_CHAIN_H

#include "kernels/dsp.h"
#include "steps/tensor/tensorize.h"

enum { MAX_STEPS = 256, MAX_CUTS = 3, MAX_COPIES = 10000 };

struct step {
    const struct step_type *type;
    struct param_set options;
    struct param_set chance_option;
    double chance;
    int place; /* in the chain, from 0 */

    /* Known once the chain is settled. */
    const char *text; /* its name and options, but for --chance */
    bool is_random;
    struct step *next;
};

struct chain_options {
    struct plan_options plan;
    struct numbers bands; /* the channels to keep of each image; none keeps all */
    bool no_orient;
    bool srgb;
    bool fast_decode;
    int copies;
    bool read_everything; /* no option sets this: it is for commands that judge files */
};

/* A file that a step has read. */
struct chain_file {
    const char *path;
    struct image image;        /* if it was read as one */
    struct number_table table; /* ... or as one of these */
    const struct chain_file *next;
};

struct imgpre_chain {
    struct arena arena;
    struct dsp dsp;
    enum cpu cpu;
    int strip_rows;    /* from IMGPRE_STRIP_ROWS; 0 lets the engine choose */
    bool libjpeg_only; /* from IMGPRE_FAST_JPEG */

    struct chain_options options;
    struct param_set option_set;
    struct step *steps;
    int step_count;
    int cut_count;       /* of those, the ones that give many results, as --copies does */
    struct step *ending; /* the step with a sink that follows them, or NULL */
    bool may_have_masks; /* beside its images, so that --mask-fill has a use */

    /* Known once the chain is settled. */
    struct buffer recipe; /* text that parses to the same chain, with any preset spelt out */
    bool is_random;       /* some step draws */
    const char *warning;  /* about its options, or NULL */
    const struct chain_file *files;
    uint64_t fingerprint; /* of what those files held */

    struct imgpre_chain_info info; /* only imgpre_chain_parse fills it */
};

static inline bool chain_has_tiles(const struct imgpre_chain *chain)
{
    return chain->cut_count > (chain->options.copies > 1);
}

/* NULL unless the chain ends in tensorize. */
static inline const struct tensorize *chain_tensorize(const struct imgpre_chain *chain)
{
    const struct step *ending = chain->ending;

    return ending && ending->type == &step_tensorize ? ending->options.args : NULL;
}

#endif
