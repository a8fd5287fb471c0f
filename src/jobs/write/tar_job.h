/* --tar: the job of writing the images, with their names, into one tar. */
#ifndef JOBS_WRITE_TAR_JOB_H
#define JOBS_WRITE_TAR_JOB_H

#include "jobs/write/file_job.h"

/* To the file or stream that the options name. */
enum imgpre_status write_tar(struct runner *runner, const struct file_format *format,
                             struct imgpre_error *error);

#endif
