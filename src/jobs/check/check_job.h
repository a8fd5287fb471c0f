/* The job of check: decoding every item, and telling what is wrong or odd about it. */
#ifndef JOBS_CHECK_CHECK_JOB_H
#define JOBS_CHECK_CHECK_JOB_H

#include "jobs/check/copies.h"
#include "jobs/output/runner.h"

enum finding_kind {
    /* Problems, each of which makes its item bad. */
    FINDING_DAMAGED,
    FINDING_UNREADABLE,
    FINDING_UNANNOTATED,
    FINDING_BAD_ANNOTATIONS,
    FINDING_OTHER_SIZE,
    FINDING_BOX_OUTSIDE,
    FINDING_EMPTY_BOX,
    FINDING_NO_IMAGE, /* is about annotations that have no item */
    FINDING_BAD_COMPANION,
    FINDING_DUPLICATE,
    FINDING_NEAR_DUPLICATE,
    FINDING_LEAK,
    /* Notes, about items that every command reads rightly. */
    FINDING_WRONG_EXTENSION,
    FINDING_ROTATED,
    FINDING_CMYK,
    FINDING_NOT_SRGB,
    FINDING_16_BIT,
    FINDING_TINY,
    FINDING_BLEMISH,
    FINDING_NO_LABEL_FILE,
    FINDING_REPEATED,
    FINDING_ORPHAN,
    FINDING_KINDS,
};

static inline bool finding_is_problem(enum finding_kind kind)
{
    return kind <= FINDING_LEAK;
}

struct finding {
    enum finding_kind kind;
    struct whereabouts item;
    const char *detail; /* for a copy, the words that come before its original */

    const struct whereabouts *original; /* NULL unless it is a copy */
    int distance;                       /* as in a copy_record */
};

struct verdict {
    struct whereabouts item;
    bool is_bad;
    bool is_its_original; /* see copy_is_its_original */
    bool may_be_sound;    /* it is bad only because we cannot read it, or were not let to */
};

struct check {
    /* Set these, and zero the rest. */
    struct runner *runner;
    struct runner *references; /* the other set; may be NULL */
    struct copy_rules rules;
    int min_side;
    bool orients; /* the chain must not: that would cost time, and find nothing */

    /*
     * Optional. Calls never overlap, and a failure stops the run. They come in the order of the
     * list, but what waits for the search for copies comes after all else.
     */
    void *context;
    enum imgpre_status (*found)(void *context, const struct finding *finding,
                                struct imgpre_error *error);
    enum imgpre_status (*judged)(void *context, const struct verdict *verdict,
                                 struct imgpre_error *error);

    /* What came of it. */
    size_t good, bad;
    size_t badly_annotated; /* of the bad; the loop counts them as done, since they decode */
    size_t findings[FINDING_KINDS];
    size_t flat; /* too featureless to be compared by their pictures */

    struct digest_key key;
    struct buffer records; /* of struct copy_record */
    struct arena names;    /* of a stream's items */
    bool has_stopped;
};

/*
 * With the batches open, these four run in order: the first reads any references. Call check_free
 * whatever the result.
 */
enum imgpre_status check_start(struct check *check, struct imgpre_error *error);
enum imgpre_status check_items(struct check *check, struct imgpre_error *error);
enum imgpre_status check_orphans(struct check *check, struct imgpre_error *error);
enum imgpre_status check_copies(struct check *check, struct imgpre_error *error);
void check_free(struct check *check);

#endif
