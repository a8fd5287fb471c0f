/* Working out how to undo a tensor's making, from its sidecar and from what was typed. */
#ifndef JOBS_UNTENSORIZE_UNDOING_H
#define JOBS_UNTENSORIZE_UNDOING_H

#include "jobs/untensorize/untensorize.h"

/* Fills the tensor's `file`, `how` and `is_mask`, and adds them to the list's fingerprint. */
enum imgpre_status settle_undoing(struct tensor_list *list, const struct tensor_input *input,
                                  struct listed_tensor *tensor, struct imgpre_error *error);

#endif
