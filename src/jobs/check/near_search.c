/*
 * Cut the 64 bits into `bits` + k blocks: two near hashes are equal in at least k of them. So one
 * table for each choice of k blocks finds every pair (Manku, Jain and Das Sarma's scheme). More
 * blocks mean more tables and emptier buckets, so k grows with the count.
 *
 * The list is settled by halves, and only kept hashes go into tables. A crowd of like images then
 * shrinks to a few before it can fill a bucket, and no list of pairs is ever held.
 */
#include "jobs/check/near_search.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "base/size.h"

enum {
    HASH_BITS = 64,
    MOST_EQUAL_BLOCKS = 6,
    /* Storing a hash or looking one up costs about as much as this many distances. */
    TABLE_COST = 5,
};

struct entry {
    uint64_t hash;
    size_t index;
};

struct entries {
    struct entry *at;
    size_t count;
};

struct search {
    int bits;
    size_t *matches;
    /* What is done with each table; `mask` is its key. */
    void (*use_table)(const struct search *search, uint64_t mask, struct entries kept,
                      struct entries *candidates);
    struct entry *sorted; /* a table's entries, bucket by bucket */
    uint32_t *starts;     /* of each bucket, and one more */
};

/* Which bits are a table's key, and how the keys spread over its buckets. */
struct table_key {
    uint64_t mask;
    int shift;
};

static size_t bucket_of(struct table_key key, uint64_t hash)
{
    return (size_t)((hash & key.mask) * 0x9e3779b97f4a7c15 >> key.shift);
}

/* At least as many buckets as entries, and at least two. */
static int bucket_bits(size_t count)
{
    int bits = 1;

    while ((size_t)1 << bits < count)
        bits++;
    return bits;
}

static void fill_table(const struct search *search, struct table_key key, struct entries kept)
{
    size_t buckets = (size_t)1 << (HASH_BITS - key.shift);
    uint32_t *starts = search->starts;

    memset(starts, 0, (buckets + 1) * sizeof *starts);
    for (size_t i = 0; i < kept.count; i++)
        starts[bucket_of(key, kept.at[i].hash)]++;
    for (size_t bucket = 1; bucket <= buckets; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = kept.count; i-- > 0;)
        search->sorted[--starts[bucket_of(key, kept.at[i].hash)]] = kept.at[i];
}

static bool match(const struct search *search, struct entry entry, const struct entry *first,
                  const struct entry *end)
{
    for (const struct entry *other = first; other < end; other++) {
        if (hash_distance(entry.hash, other->hash) <= search->bits) {
            search->matches[entry.index] = other->index;
            return true;
        }
    }
    return false;
}

/* Drops the candidates that match one of `kept` with the same bits in `mask`; 0 compares all. */
static void sift_by(const struct search *search, uint64_t mask, struct entries kept,
                    struct entries *candidates)
{
    struct table_key key = { mask, HASH_BITS - bucket_bits(kept.count) };
    size_t left = 0;

    fill_table(search, key, kept);
    for (size_t i = 0; i < candidates->count; i++) {
        struct entry entry = candidates->at[i];
        const uint32_t *bounds = search->starts + bucket_of(key, entry.hash);

        if (!match(search, entry, search->sorted + bounds[0], search->sorted + bounds[1]))
            candidates->at[left++] = entry;
    }
    candidates->count = left;
}

/* The cheapest k; 0 is to compare all pairs. */
static int choose_equal_blocks(int bits, double kept, double candidates)
{
    double least = kept * candidates;
    double tables = 1;
    int best = 0;

    /* No table pays for so few. */
    if (least <= TABLE_COST * (kept + candidates) * (bits + 1))
        return 0;
    for (int equal = 1; equal <= MOST_EQUAL_BLOCKS; equal++) {
        double keys = exp2((double)HASH_BITS * equal / (bits + equal));

        tables = tables * (bits + equal) / equal;

        double cost = tables * (TABLE_COST * (kept + candidates) + kept * candidates / keys);

        if (cost < least) {
            least = cost;
            best = equal;
        }
    }
    return best;
}

/* Blocks interleave, because neighbouring bits of a perceptual hash tend to agree. */
static uint64_t block_mask(int block, int blocks)
{
    uint64_t mask = 0;

    for (unsigned bit = (unsigned)block; bit < HASH_BITS; bit += (unsigned)blocks)
        mask |= (uint64_t)1 << bit;
    return mask;
}

struct choice {
    int blocks;
    int next, wanted; /* it still takes `wanted` blocks, from `next` on */
    uint64_t mask;
};

static void use_each_table(const struct search *search, struct choice choice, struct entries kept,
                           struct entries *candidates)
{
    if (choice.wanted == 0) {
        search->use_table(search, choice.mask, kept, candidates);
        return;
    }
    for (int block = choice.next; block < choice.blocks && candidates->count; block++) {
        struct choice rest = { choice.blocks, block + 1, choice.wanted - 1,
                               choice.mask | block_mask(block, choice.blocks) };

        use_each_table(search, rest, kept, candidates);
    }
}

/* Lets every candidate meet each of `kept` that it is near, in at least one table. */
static void meet(const struct search *search, struct entries kept, struct entries *candidates)
{
    int equal = choose_equal_blocks(search->bits, (double)kept.count, (double)candidates->count);

    use_each_table(search, (struct choice){ .blocks = search->bits + equal, .wanted = equal }, kept,
                   candidates);
}

/* Leaves only the entries that are kept. */
static void settle(const struct search *search, struct entries *entries)
{
    if (entries->count < 2)
        return;

    struct entries early = { entries->at, entries->count / 2 };
    struct entries late = { entries->at + early.count, entries->count - early.count };

    settle(search, &early);
    meet(search, early, &late);
    settle(search, &late);
    memmove(early.at + early.count, late.at, late.count * sizeof *late.at);
    entries->count = early.count + late.count;
}

/* Makes the entries, and room for tables of `most_kept` of them. */
static enum imgpre_status prepare(struct search *search, const uint64_t *hashes,
                                  struct entries *all, size_t most_kept, struct arena *arena,
                                  struct imgpre_error *error)
{
    if (all->count > INT32_MAX)
        return fail(error, IMGPRE_ERR_LIMIT, "--near compares at most %d images", INT32_MAX);

    size_t most_buckets = (size_t)1 << bucket_bits(most_kept);

    all->at = arena_alloc(arena, all->count, sizeof *all->at);
    search->sorted = arena_alloc(arena, most_kept, sizeof *search->sorted);
    search->starts = arena_alloc(arena, most_buckets + 1, sizeof *search->starts);
    if (!all->at || !search->sorted || !search->starts)
        return fail_memory(error);
    for (size_t i = 0; i < all->count; i++)
        all->at[i] = (struct entry){ hashes[i], i };
    return IMGPRE_OK;
}

enum imgpre_status near_search(const uint64_t *hashes, size_t count, size_t references, int bits,
                               size_t *matches, struct imgpre_error *error)
{
    struct search search = { .bits = bits, .matches = matches, .use_table = sift_by };
    struct entries all = { .count = count };
    struct arena arena = { 0 };
    enum imgpre_status status =
        prepare(&search, hashes, &all, max_size(references, count / 2), &arena, error);

    if (status == IMGPRE_OK) {
        struct entries candidates = { all.at + references, count - references };

        for (size_t i = 0; i < count; i++)
            matches[i] = NO_MATCH;
        meet(&search, (struct entries){ all.at, references }, &candidates);
        settle(&search, &candidates);
    }
    arena_free(&arena);
    return status;
}

/* Here each match leads to an earlier hash of the same group, and the first to itself. */
static size_t first_of_group(size_t *matches, size_t index)
{
    while (matches[index] != index) {
        matches[index] = matches[matches[index]];
        index = matches[index];
    }
    return index;
}

static void join(size_t *matches, size_t a, size_t b)
{
    a = first_of_group(matches, a);
    b = first_of_group(matches, b);
    matches[max_size(a, b)] = min_size(a, b);
}

/* Joins each candidate to the earlier ones that it is near, with the same bits in `mask`. */
static void join_by(const struct search *search, uint64_t mask, struct entries all,
                    struct entries *candidates)
{
    struct table_key key = { mask, HASH_BITS - bucket_bits(all.count) };

    fill_table(search, key, all);
    for (size_t i = 0; i < candidates->count; i++) {
        struct entry entry = candidates->at[i];
        const struct entry *other = search->sorted + search->starts[bucket_of(key, entry.hash)];

        /* An earlier twin has met all the rest, which keeps a crowd of equal hashes cheap. */
        for (; other->hash != entry.hash; other++) {
            if (hash_distance(entry.hash, other->hash) <= search->bits)
                join(search->matches, entry.index, other->index);
        }
        join(search->matches, entry.index, other->index);
    }
}

enum imgpre_status near_groups(const uint64_t *hashes, size_t count, int bits, size_t *firsts,
                               struct imgpre_error *error)
{
    struct search search = { .bits = bits, .matches = firsts, .use_table = join_by };
    struct entries all = { .count = count };
    struct arena arena = { 0 };
    enum imgpre_status status = prepare(&search, hashes, &all, count, &arena, error);

    if (status == IMGPRE_OK) {
        for (size_t i = 0; i < count; i++)
            firsts[i] = i;
        meet(&search, all, &all);
        for (size_t i = 0; i < count; i++)
            firsts[i] = first_of_group(firsts, i);
    }
    arena_free(&arena);
    return status;
}
