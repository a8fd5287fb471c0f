/* From words to a chain. */
#ifndef CHAIN_PARSE_H
#define CHAIN_PARSE_H

#include "chain/chain.h"
#include "engine/options/scanner.h"

extern const struct param chain_params[];

/* What a step that keeps the size takes beside its own options. */
extern const struct param chance_params[];

/* Free it with chain_free, even if this fails. */
enum imgpre_status chain_new(struct imgpre_chain **chain, struct imgpre_error *error);

/* NULL is allowed. */
void chain_free(struct imgpre_chain *chain);

/* Adds the step of this name, and gives its options for scanning: NULL if there is no such step. */
enum imgpre_status chain_add(struct imgpre_chain *chain, const char *name,
                             struct param_set **options, struct imgpre_error *error);

/* Adds the steps in `text`. The options of `common`, which ends with NULL, may stand in any. */
enum imgpre_status chain_add_text(struct imgpre_chain *chain, const char *text,
                                  struct param_set *const *common, struct imgpre_error *error);

/* Expands a preset, checks every step and reads the files that they name. */
enum imgpre_status chain_settle(struct imgpre_chain *chain, struct imgpre_error *error);

/* Ends a random chain's recipe in these, so that other draws are not taken for its own. */
enum imgpre_status chain_note_seed(struct imgpre_chain *chain, uint64_t seed, uint64_t epoch,
                                   struct imgpre_error *error);

/* A settled chain of the steps in `text`. On failure *chain is NULL. */
enum imgpre_status chain_parse(const char *text, struct imgpre_chain **chain,
                               struct imgpre_error *error);

#endif
