/* Which set each item goes to: in the ratios within each class, and with no group torn. */
#ifndef JOBS_SPLIT_ASSIGNMENT_H
#define JOBS_SPLIT_ASSIGNMENT_H

#include "base/status.h"

enum { MOST_SETS = 3 };

extern const char *const set_names[MOST_SETS];

struct ratios {
    int count;
    double shares[MOST_SETS]; /* they sum to 1 */
};

struct assignee {
    uint64_t rank;   /* its luck, drawn from the seed and its name */
    int64_t stratum; /* its class; the same for all, if there are none */
    size_t group;    /* the index of a member of its group, the same for each member */
    int set;         /* what assign_sets adds */
};

/*
 * Without groups, a class's count in a set is its share rounded up or down, and the roundings of
 * the classes offset each other. A group may be too large to allow that.
 */
enum imgpre_status assign_sets(struct assignee *items, size_t count, struct ratios ratios,
                               struct imgpre_error *error);

#endif
