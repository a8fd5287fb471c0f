#include "jobs/check/copies.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/file_id.h"
#include "jobs/check/near_search.h"

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

/* The better one to keep comes first. Of two encodings at one size, the larger has lost less. */
static int compare_worth(const void *first, const void *second)
{
    const struct copy_record *a = *(struct copy_record *const *)first;
    const struct copy_record *b = *(struct copy_record *const *)second;

    if (a->is_reference != b->is_reference)
        return descending(a->is_reference, b->is_reference);
    if (a->print.pixels != b->print.pixels)
        return descending(a->print.pixels, b->print.pixels);
    if (a->print.bytes != b->print.bytes)
        return descending(a->print.bytes, b->print.bytes);
    if (a->print.is_link != b->print.is_link)
        return descending(b->print.is_link, a->print.is_link);
    return (a > b) - (a < b);
}

static int compare_digests(const struct copy_record *a, const struct copy_record *b)
{
    return memcmp(&a->print.digest, &b->print.digest, sizeof a->print.digest);
}

static int compare_digests_then_worth(const void *first, const void *second)
{
    int order =
        compare_digests(*(struct copy_record *const *)first, *(struct copy_record *const *)second);

    return order ? order : compare_worth(first, second);
}

/* Leaves in `order` only the best of each set of equal files, and returns how many those are. */
static size_t match_bytes(struct copy_record **order, size_t count, bool within_set)
{
    size_t distinct = 0;

    qsort(order, count, sizeof(struct copy_record *), compare_digests_then_worth);
    for (size_t i = 0; i < count; i++) {
        struct copy_record *record = order[i];
        const struct copy_record *best = distinct ? order[distinct - 1] : NULL;

        if (!best || compare_digests(best, record) != 0) {
            order[distinct++] = record;
        } else if (!record->is_reference && (within_set || best->is_reference)) {
            record->original = best;
            record->distance = SAME_BYTES;
        }
    }
    return distinct;
}

static enum imgpre_status match_pictures(struct copy_record **order, size_t distinct, int bits,
                                         struct arena *arena, struct imgpre_error *error)
{
    uint64_t *hashes = arena_alloc(arena, distinct, sizeof *hashes);
    size_t *matches = arena_alloc(arena, distinct, sizeof *matches);
    size_t count = 0;
    size_t references = 0;

    if (!hashes || !matches)
        return fail_memory(error);
    qsort(order, distinct, sizeof(struct copy_record *), compare_worth);
    for (size_t i = 0; i < distinct; i++) {
        if (!order[i]->print.hash.is_telling)
            continue;
        references += order[i]->is_reference;
        hashes[count] = order[i]->print.hash.bits;
        order[count++] = order[i];
    }

    TRY(near_search(hashes, count, references, bits, matches, error));
    for (size_t i = 0; i < count; i++) {
        if (matches[i] == NO_MATCH)
            continue;
        order[i]->original = order[matches[i]];
        order[i]->distance = hash_distance(hashes[i], hashes[matches[i]]);
    }
    return IMGPRE_OK;
}

static enum imgpre_status match_all(struct copy_record *records, size_t count,
                                    struct copy_rules rules, struct arena *arena,
                                    struct imgpre_error *error)
{
    struct copy_record **order = arena_alloc(arena, count, sizeof(struct copy_record *));

    if (!order)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        order[i] = &records[i];

    size_t distinct = match_bytes(order, count, rules.within_set);

    if (!rules.finds_near)
        return IMGPRE_OK;
    TRY(match_pictures(order, distinct, rules.near_bits, arena, error));

    /* An exact copy of a near copy is as near to the one that is kept. */
    for (size_t i = 0; i < count; i++) {
        const struct copy_record *twin = records[i].original;

        if (twin && twin->original) {
            records[i].original = twin->original;
            records[i].distance = twin->distance;
        }
    }
    return IMGPRE_OK;
}

enum imgpre_status copies_find(struct copy_record *records, size_t count, struct copy_rules rules,
                               struct imgpre_error *error)
{
    struct arena arena = { 0 };
    enum imgpre_status status = match_all(records, count, rules, &arena, error);

    arena_free(&arena);
    return status;
}

static bool are_one_link(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return lstat(a, &first) == 0 && lstat(b, &second) == 0 &&
           same_file(file_id_of(&first), file_id_of(&second));
}

bool copy_is_its_original(const struct copy_record *copy)
{
    const char *path = copy->item.path;
    const char *other = copy->original->item.path;
    char real[PATH_MAX];
    char other_real[PATH_MAX];

    if (!path || !other || copy->item.frame != copy->original->item.frame ||
        !same_file(file_id_at(path), file_id_at(other)))
        return false;
    if (copy->print.is_link)
        return are_one_link(path, other);
    /* Hard links are one file too, but each name can go without the others. */
    return !realpath(path, real) || !realpath(other, other_real) || strcmp(real, other_real) == 0;
}
