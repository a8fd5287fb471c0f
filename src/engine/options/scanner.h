/*
 * The grammar of a command line: names, options and operands, in steps joined by "+".
 * It reads options as getopt_long does, but keeps no global state, so that a threaded program can
 * parse chains, and matches long names only whole.
 */
#ifndef ENGINE_OPTIONS_SCANNER_H
#define ENGINE_OPTIONS_SCANNER_H

#include "engine/options/param.h"

/* A word that is no option, and where it stands. */
struct operand {
    const char *word;
    const struct param_set *options; /* of its step */
    const struct param *after;       /* the option just before it, or NULL */
    const char *after_value;
};

struct scanner {
    const char *const *words;        /* what is left; ends with NULL */
    struct param_set *const *common; /* options that may stand in any step; ends with NULL */
    const char **operands;           /* room for every word, or NULL if there may be none */
    size_t operand_count;
    /* Needed with `operands`. It may refuse a word that was meant as something else. */
    enum imgpre_status (*check_operand)(const struct operand *operand, struct imgpre_error *error);
    struct operand next; /* the scanner's own */
    bool options_ended;
    struct arena *arena;
    struct imgpre_error *error;
};

/* Reads any common options, and then a step's name. *name is NULL if the words end first. */
enum imgpre_status scan_name(struct scanner *scanner, const char **name);

/* Reads the rest of a step. *more tells whether a "+" ended it. */
enum imgpre_status scan_step(struct scanner *scanner, struct param_set *options, bool *more);

/* Splits text into words, with a shell's quotes and backslashes. */
enum imgpre_status split_words(const char *text, struct arena *arena, const char *const **words,
                               struct imgpre_error *error);

#endif
