/* A command: what is done with a command line once it is parsed. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "chain/parse.h"
#include "cli/options.h"
#include "cli/report.h"
#include "jobs/output/runner.h"

enum command_kind {
    COMMAND_STEPS,  /* a chain of image steps with no ending */
    COMMAND_ENDING, /* may follow steps */
    COMMAND_ALONE,
};

struct invocation {
    const struct command *command;
    void *args;             /* the command's own options */
    struct param_set own;   /* ... and which of them were typed */
    struct options options; /* with the operands in options.batch.inputs */
    struct param_set groups[GROUP_COUNT];
    struct imgpre_chain *chain; /* settled; it may have no steps */
    const char *help_topic;     /* the step in which --help stood, or NULL */

    struct report report;
    struct batch batch;   /* ready for batch_open; main closes it, and prints its tally */
    struct runner runner; /* of that batch */
    bool found_problems;  /* exit with 3, although no item failed */
    struct imgpre_error error;
};

struct command {
    const char *name;
    enum command_kind kind;
    const char *operands; /* for the usage line, as in "[INPUT...] [-o OUTPUT]" */
    struct manual manual;
    const struct param *params;
    const struct param *more_params; /* that many steps share, and the manual tells of once */
    size_t args_size;
    unsigned groups; /* the common options that it takes, beside the general ones */
    bool writes_tensors;
    /* IMGPRE_ERR_ARGUMENT means that the command line is wrong, and nothing was touched. */
    enum imgpre_status (*run)(struct invocation *invocation);
};

struct command_family {
    const char *title;
    const struct command *const *commands; /* ends with NULL */
};

/* The named commands, in the manual's order; ends with a zeroed row. */
extern const struct command_family command_families[];

/* What a chain of image steps runs. */
extern const struct command command_steps;

/* What any chain runs instead, under --preview. */
enum imgpre_status run_preview(struct invocation *invocation);

const struct command *command_find(const char *name);

/* A step, as help and the manual see it. */
struct command command_of_step(const struct step_type *type);

/* Fills a zeroed invocation. Unless help or the version is asked for, it is then ready to run. */
enum imgpre_status invocation_parse(struct invocation *invocation, const char *const *words);

/* True if the common option of this name was typed. */
bool invocation_has(const struct invocation *invocation, const char *name);

/* Fails if `option` was typed together with any of `others`, which end with NULL. */
enum imgpre_status invocation_refuse_beside(struct invocation *invocation, const char *option,
                                            const char *const *others);

#endif
