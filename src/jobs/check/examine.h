/* The part of check that runs on any thread: reading an item, and noting the facts about it. */
#ifndef JOBS_CHECK_EXAMINE_H
#define JOBS_CHECK_EXAMINE_H

#include "batch/results.h"
#include "jobs/check/copies.h"

struct examiner {
    const struct batch *batch;
    bool orients;
    bool digests_bytes, hashes_pictures; /* for the search for copies */
    struct digest_key key;
};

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

/* For `process`. A reference is only read as far as its fingerprint needs. */
enum imgpre_status examine_item(const struct examiner *examiner, struct task *task);
enum imgpre_status examine_reference(const struct examiner *examiner, struct task *task);

#endif
