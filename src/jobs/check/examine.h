/* The part of check that runs on any thread: reading an item, and noting the facts about it. */
#ifndef JOBS_CHECK_EXAMINE_H
#define JOBS_CHECK_EXAMINE_H

#include "jobs/check/check_job.h"

/* A task's state. */
struct examination {
    const struct image_format *format;
    struct extent size;
    int orientation;
    bool is_cmyk, is_16_bit;
    char other_profile[PROFILE_NAME_SIZE]; /* empty if the colours are sRGB */
    bool is_junk;
    struct fingerprint print;
    enum imgpre_status annotations; /* how reading them went; a failure is told in task->error */
};

/* Each is a job's `process`, whose context is the struct check. */
enum imgpre_status examine_item(void *context, struct task *task);
enum imgpre_status examine_reference(void *context, struct task *task);

#endif
