/* The job of writing one image, whose rows go out as they are made. */
#ifndef JOBS_WRITE_ONE_FILE_H
#define JOBS_WRITE_ONE_FILE_H

#include "jobs/write/file_job.h"

/*
 * To the file or stream that the options name. With `has_pages` the format is TIFF, and any number
 * of items go into it.
 */
enum imgpre_status write_one_file(struct runner *runner, const struct file_format *format,
                                  bool has_pages, struct imgpre_error *error);

#endif
