/*
 * The record of an --in-place run, which stands only until the run has reached its end. Where one
 * is left, the same chain goes on from there, rather than change some files twice.
 */
#ifndef JOBS_WRITE_IN_PLACE_H
#define JOBS_WRITE_IN_PLACE_H

#include "batch/batch.h"
#include "jobs/output/output.h"
#include "jobs/output/record.h"

/* Call record_close whatever the result. */
enum imgpre_status in_place_open(struct record *record, const struct batch *batch, uint64_t recipe,
                                 struct imgpre_error *error);

/* True if an earlier run made the file at this real path, as it is now. */
bool in_place_has_changed(const struct record *record, const char *path);

/* For an output that is about to be published. */
enum imgpre_status in_place_note(const struct record *record, struct output *output,
                                 struct imgpre_error *error);

/* Removes the record if the run has reached its end, or nothing was changed. */
void in_place_finish(const struct record *record, bool has_reached_end);

typedef void changed_file_visitor(void *context, const char *path);

/* Visits each file that the record at `path` tells of, and that did get its new contents. */
enum imgpre_status in_place_list(const char *path, changed_file_visitor *visit, void *context,
                                 struct imgpre_error *error);

#endif
