/* Which images are copies of which, and which one of each group is kept. */
#ifndef JOBS_CHECK_COPIES_H
#define JOBS_CHECK_COPIES_H

#include "base/digest.h"
#include "items/whereabouts.h"
#include "jobs/check/perceptual_hash.h"

enum { SAME_BYTES = -1 };

struct fingerprint {
    struct digest digest;
    struct perceptual_hash hash;
    uint64_t pixels, bytes;
    bool is_link; /* its path is a symbolic link */
};

struct copy_record {
    struct whereabouts item;
    struct fingerprint print;
    bool is_reference; /* it is of the other set, and so is always kept */

    /* What copies_find adds. An original is never a copy itself. */
    int distance; /* in bits of the hashes, or SAME_BYTES */
    const struct copy_record *original;
};

struct copy_rules {
    bool within_set; /* and not only of references */
    bool finds_near;
    int near_bits;
};

/* Of a group, the one that is kept is a reference, or has the most pixels, or is the first. */
enum imgpre_status copies_find(struct copy_record *records, size_t count, struct copy_rules rules,
                               struct imgpre_error *error);

/* True if removing the copy would remove its original too: one file was reached by two ways. */
bool copy_is_its_original(const struct copy_record *copy);

#endif
