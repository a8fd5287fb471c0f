/* The job of writing one image, whose rows go out as they are made. */
#ifndef JOBS_WRITE_ONE_FILE_H
#define JOBS_WRITE_ONE_FILE_H

#include "jobs/write/file_job.h"

/* To the file or stream that the options name. */
enum imgpre_status write_one_file(struct runner *runner, const struct file_format *format,
                                  struct imgpre_error *error);

#endif
