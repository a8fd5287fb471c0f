/* Searches COUNT seeded hashes for near pairs, and fails unless it finds those that were planted.
 */
#include "jobs/check/near_search.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"

enum { BITS = 6, HASHES_PER_PAIR = 100 };

static uint64_t next_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15;
    return hash_mix(*state);
}

/* Every hundredth hash lies 0 to 6 bits from a random earlier one, which is no such copy itself. */
static void make_hashes(uint64_t *hashes, size_t count)
{
    uint64_t state = 0;

    for (size_t i = 0; i < count; i++)
        hashes[i] = next_random(&state);
    for (size_t i = HASHES_PER_PAIR; i < count; i += HASHES_PER_PAIR) {
        uint64_t original = hashes[next_random(&state) % i | 1];
        int distance = (int)(i / HASHES_PER_PAIR % (BITS + 1));

        hashes[i] = original;
        while (hash_distance(hashes[i], original) < distance)
            hashes[i] ^= (uint64_t)1 << next_random(&state) % 64;
    }
}

static size_t count_mistakes(const uint64_t *hashes, const size_t *matches, size_t count)
{
    size_t mistakes = 0;

    for (size_t i = 0; i < count; i++) {
        if (matches[i] == NO_MATCH)
            mistakes += i > 0 && i % HASHES_PER_PAIR == 0;
        else
            mistakes += matches[i] >= i || hash_distance(hashes[i], hashes[matches[i]]) > BITS;
    }
    return mistakes;
}

int main(int argc, char **argv)
{
    uint64_t count;

    if (argc != 2 || !number_parse_unsigned(argv[1], &count) || count <= HASHES_PER_PAIR) {
        fprintf(stderr, "usage: near_search COUNT, with a count above %d\n", HASHES_PER_PAIR);
        return EXIT_FAILURE;
    }

    uint64_t *hashes = calloc(count, sizeof *hashes);
    size_t *matches = calloc(count, sizeof *matches);
    struct imgpre_error error;
    enum imgpre_status status = hashes && matches ? IMGPRE_OK : fail_memory(&error);

    if (status == IMGPRE_OK) {
        make_hashes(hashes, count);
        status = near_search(hashes, count, 0, BITS, matches, &error);
    }
    if (status == IMGPRE_OK && count_mistakes(hashes, matches, count) > 0)
        status = fail(&error, IMGPRE_ERR_DATA, "pairs were missed, or are not near");
    if (status != IMGPRE_OK)
        fprintf(stderr, "near_search: %s\n", error.message);
    free(hashes);
    free(matches);
    return status == IMGPRE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
