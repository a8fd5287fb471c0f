/* The options that say which items a batch has, for the command line and the loader alike. */
#ifndef ITEMS_OPTION_TABLES_H
#define ITEMS_OPTION_TABLES_H

#include "engine/options/param.h"
#include "items/options.h"

/* Each fills a struct batch_options. */
extern const struct param input_params[];
extern const struct param label_params[];
extern const struct param annotation_params[];
extern const struct param mask_params[];

/* Refuses any other of the label_params without --labels. */
enum imgpre_status check_label_options(const struct param_set *labels, struct imgpre_error *error);

#endif
