/* The main job: every result becomes a row of one tensor. */
#ifndef JOBS_STACK_STACK_JOB_H
#define JOBS_STACK_STACK_JOB_H

#include "jobs/output/runner.h"
#include "tensor/files/tensor_file.h"

/* To the file or stream that the options name. */
enum imgpre_status write_stack(struct runner *runner, enum tensor_format format,
                               struct imgpre_error *error);

#endif
