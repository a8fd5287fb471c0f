/* --preview: one sheet with a column for each item, before the chain above and after it below. */
#ifndef JOBS_PREVIEW_PREVIEW_H
#define JOBS_PREVIEW_PREVIEW_H

#include "chain/encode.h"
#include "jobs/output/runner.h"

enum { PREVIEW_USUAL_ITEMS = 4, PREVIEW_MOST_ITEMS = 16 };

/* The batch has at most PREVIEW_MOST_ITEMS selected. */
enum imgpre_status write_preview(struct runner *runner, const char *path,
                                 const struct encoding *encoding, struct imgpre_error *error);

#endif
