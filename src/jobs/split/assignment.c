#include "jobs/split/assignment.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arena.h"

const char *const set_names[MOST_SETS] = { "train", "val", "test" };

/* How many more items of one class each set should get. A large group may overdraw it. */
struct quota {
    int64_t room[MOST_SETS];
};

struct candidate {
    struct assignee *item;
    struct quota *quota; /* of its class */
    const struct group *group;
};

struct group {
    size_t size;
    uint64_t rank; /* the lowest of its members', so that their order does not matter */
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_strata(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;

    return ORDER(a->item->stratum, b->item->stratum);
}

/* Large groups come first, while every set still has room for them. */
static int compare_turns(const void *first, const void *second)
{
    const struct group *a = ((const struct candidate *)first)->group;
    const struct group *b = ((const struct candidate *)second)->group;

    if (a->size != b->size)
        return ORDER(b->size, a->size);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a, b);
}

/* What rounding down leaves over goes to the sets that earlier classes have left most `owed`. */
static struct quota share_out(size_t count, struct ratios ratios, double owed[MOST_SETS])
{
    struct quota quota = { 0 };
    bool may_round_up[MOST_SETS] = { false };
    int64_t left = (int64_t)count;

    for (int set = 0; set < ratios.count; set++) {
        /* 30 times 0.1 must be 3, and not a little more or less. */
        double share = round((double)count * ratios.shares[set] * 0x1p20) / 0x1p20;

        quota.room[set] = (int64_t)share;
        may_round_up[set] = share > floor(share);
        owed[set] += share - floor(share);
        left -= quota.room[set];
    }
    for (; left > 0; left--) {
        int neediest = 0;

        for (int set = 1; set < ratios.count; set++) {
            if (may_round_up[set] && (!may_round_up[neediest] || owed[set] > owed[neediest]))
                neediest = set;
        }
        may_round_up[neediest] = false;
        owed[neediest]--;
        quota.room[neediest]++;
    }
    return quota;
}

static void set_quotas(struct candidate *candidates, size_t count, struct quota *quotas,
                       struct ratios ratios)
{
    double owed[MOST_SETS] = { 0 };

    qsort(candidates, count, sizeof *candidates, compare_strata);
    for (size_t first = 0, end = 0; first < count; first = end, quotas++) {
        while (end < count && compare_strata(&candidates[first], &candidates[end]) == 0)
            candidates[end++].quota = quotas;
        *quotas = share_out(end - first, ratios, owed);
    }
}

/* How many of the group's members the set has no room for. */
static size_t count_excess(const struct candidate *members, size_t size, int set)
{
    size_t excess = 0;

    for (size_t i = 0; i < size; i++)
        excess += members[i].quota->room[set]-- <= 0;
    for (size_t i = 0; i < size; i++)
        members[i].quota->room[set]++;
    return excess;
}

static int draw_set(uint64_t luck, struct ratios ratios)
{
    double place = ldexp((double)luck, -64);
    int set = 0;

    while (set + 1 < ratios.count && place >= ratios.shares[set])
        place -= ratios.shares[set++];
    return set;
}

/*
 * A group goes where its luck says, unless another set has more room for it. Lone items come in
 * the order of their ranks and fill the last set first, so a few more files move few of the others.
 */
static int choose_set(const struct candidate *members, size_t size, struct ratios ratios)
{
    /* The lowest of several ranks is small, but its low bits are as even as any. */
    int best = size > 1 ? draw_set(members->group->rank << 32, ratios) : ratios.count - 1;
    size_t least = count_excess(members, size, best);

    for (int set = ratios.count - 1; set >= 0 && least > 0; set--) {
        size_t excess = count_excess(members, size, set);

        if (excess < least) {
            least = excess;
            best = set;
        }
    }
    return best;
}

static void deal(struct candidate *candidates, size_t count, struct ratios ratios)
{
    qsort(candidates, count, sizeof *candidates, compare_turns);
    for (size_t first = 0; first < count; first += candidates[first].group->size) {
        const struct candidate *members = &candidates[first];
        int set = choose_set(members, members->group->size, ratios);

        for (size_t i = 0; i < members->group->size; i++) {
            members[i].item->set = set;
            members[i].quota->room[set]--;
        }
    }
}

enum imgpre_status assign_sets(struct assignee *items, size_t count, struct ratios ratios,
                               struct imgpre_error *error)
{
    struct arena arena = { 0 };
    struct candidate *candidates = arena_alloc(&arena, count, sizeof *candidates);
    struct quota *quotas = arena_alloc(&arena, count, sizeof *quotas);
    struct group *groups = arena_zalloc(&arena, count, sizeof *groups);
    bool has_memory = candidates && quotas && groups;

    for (size_t i = 0; i < count && has_memory; i++) {
        struct group *group = &groups[items[i].group];

        if (group->size++ == 0 || items[i].rank < group->rank)
            group->rank = items[i].rank;
        candidates[i] = (struct candidate){ .item = &items[i], .group = group };
    }
    if (has_memory) {
        set_quotas(candidates, count, quotas, ratios);
        deal(candidates, count, ratios);
    }
    arena_free(&arena);
    return has_memory ? IMGPRE_OK : fail_memory(error);
}
