/* Deciding what a table's labels are: ids, names, floats or flags. */
#ifndef ITEMS_LABELS_LABEL_SURVEY_H
#define ITEMS_LABELS_LABEL_SURVEY_H

#include "items/labels/label_scheme.h"

/*
 * Completes the scheme, once the items are noted in its table, and fills its classes if no file
 * gave them. Refuses labels that could be read two ways, and warns of likely slips.
 */
enum imgpre_status label_survey(struct label_scheme *scheme, const struct observer *observer,
                                struct imgpre_error *error);

#endif
