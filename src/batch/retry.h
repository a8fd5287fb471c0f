/* Trying again the items that an earlier run left out, before its outputs are trusted. */
#ifndef BATCH_RETRY_H
#define BATCH_RETRY_H

#include "batch/results.h"

/*
 * `positions` is a list of size_t in ascending order. Keeps those whose items now give results
 * under `make`. The results are dropped, and nothing is reported.
 */
enum imgpre_status batch_keep_mended(const struct batch *batch, struct buffer *positions,
                                     image_maker *make, void *context, struct imgpre_error *error);

#endif
