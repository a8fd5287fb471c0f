/* Input protection: no output may replace a file that the run reads, by whatever path. */
#ifndef JOBS_OUTPUT_GUARD_H
#define JOBS_OUTPUT_GUARD_H

#include "base/buffer.h"
#include "io/file_id.h"

/* A zeroed guard protects nothing. */
struct guard {
    struct buffer ids; /* of struct file_id */
    bool is_sorted;
};

/* A path that is NULL or names no regular file is ignored. "-" is standard input. */
void guard_add(struct guard *guard, const char *path);

bool guard_has(struct guard *guard, struct file_id id);

/* Fails if `output` is a protected file. */
enum imgpre_status guard_check(struct guard *guard, const char *output, struct imgpre_error *error);

void guard_free(struct guard *guard);

#endif
