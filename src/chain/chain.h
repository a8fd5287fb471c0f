/* A parsed chain: its steps, and the options that hold for all of them. */
#ifndef CHAIN_CHAIN_H
#define CHAIN_CHAIN_H

#include "engine/options/scanner.h"
#include "kernels/dsp.h"
#include "steps/step.h"

enum { MAX_STEPS = 256 };

struct step {
    const struct step_type *type;
    struct param_set options;
    struct step *next;
};

struct chain_options {
    struct plan_options plan;
    bool no_orient;
    bool fast_decode;
    bool read_everything; /* no option sets this: it is for commands that judge files */
};

extern const struct param chain_params[];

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
    struct tensorize *tensorize; /* the ending, or NULL */

    /* Known once the chain is settled. */
    struct buffer recipe; /* text that parses to the same chain, with any preset spelt out */
    const struct chain_file *files;
    uint64_t fingerprint; /* of what those files held */
};

/* Free it with imgpre_chain_free, even if this fails. */
enum imgpre_status chain_new(struct imgpre_chain **chain, struct imgpre_error *error);

/*
 * Adds the step, or the tensorize ending, of this name, and gives its options for scanning.
 * *options is NULL if there is no such step.
 */
enum imgpre_status chain_add(struct imgpre_chain *chain, const char *name,
                             struct param_set **options, struct imgpre_error *error);

/* Adds the steps in `text`. */
enum imgpre_status chain_add_text(struct imgpre_chain *chain, const char *text,
                                  struct imgpre_error *error);

/* Expands a preset, checks every step and reads the files that they name. */
enum imgpre_status chain_settle(struct imgpre_chain *chain, struct imgpre_error *error);

/* Adds the steps' stages to a plan. */
void chain_plan(const struct imgpre_chain *chain, struct plan *plan);

#endif
