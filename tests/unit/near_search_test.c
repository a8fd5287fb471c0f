#include "jobs/check/near_search.h"

#include <stdbool.h>

#include "base/hash.h"
#include "base/size.h"
#include "unit.h"

enum { MOST_HASHES = 12000 };

static uint64_t hashes[MOST_HASHES];
static size_t matches[MOST_HASHES];

static uint64_t next_random(void)
{
    static uint64_t count;

    return hash_mix(++count);
}

static bool are_near(size_t a, size_t b, int bits)
{
    return __builtin_popcountll(hashes[a] ^ hashes[b]) <= bits;
}

/* Half are copies, or copies of copies, on both sides of the limit. */
static void make_hashes(size_t count, int bits)
{
    for (size_t i = 0; i < count; i++) {
        bool is_copy = i > 0 && next_random() % 2;

        hashes[i] = is_copy ? hashes[next_random() % i] : next_random();
        for (uint64_t flips = next_random() % (uint64_t)(bits + 3); flips > 0; flips--)
            hashes[i] ^= (uint64_t)1 << next_random() % 64;
    }
}

/* Returns how many are kept. */
static size_t hold_against_brute_force(size_t count, size_t references, int bits)
{
    size_t kept = 0;

    assert_int_equal(near_search(hashes, count, references, bits, matches, NULL), IMGPRE_OK);
    for (size_t i = 0; i < count; i++) {
        bool is_copy = false;

        for (size_t j = 0; j < i && i >= references && !is_copy; j++)
            is_copy = matches[j] == NO_MATCH && are_near(i, j, bits);
        assert_int_equal(matches[i] != NO_MATCH, is_copy);
        if (is_copy)
            assert_true(matches[i] < i && matches[matches[i]] == NO_MATCH &&
                        are_near(i, matches[i], bits));
        kept += !is_copy;
    }
    return kept;
}

static void test_every_distance_and_size(void **state)
{
    static const size_t counts[] = { 0, 1, 2, 3, 50, 1500 };

    (void)state;
    for (int bits = 0; bits <= MOST_NEAR_BITS; bits++) {
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            make_hashes(counts[i], bits);
            hold_against_brute_force(counts[i], 0, bits);
            hold_against_brute_force(counts[i], counts[i] * 2 / 3, bits);
            hold_against_brute_force(counts[i], counts[i], bits);
        }
    }
}

static void test_counts_that_need_keys_of_several_blocks(void **state)
{
    (void)state;
    for (int bits = 9; bits <= 12; bits += 3) {
        make_hashes(MOST_HASHES, bits);
        hold_against_brute_force(MOST_HASHES, 0, bits);
    }
}

static void test_a_crowd_shrinks_to_one(void **state)
{
    (void)state;
    for (size_t i = 0; i < MOST_HASHES; i++)
        hashes[i] = next_random() % 64;
    assert_int_equal(hold_against_brute_force(MOST_HASHES, 0, 6), 1);
}

static void test_a_slow_drift_is_not_one_group(void **state)
{
    (void)state;
    for (size_t i = 0; i < 64; i++)
        hashes[i] = ((uint64_t)1 << i) - 1;
    assert_int_equal(hold_against_brute_force(64, 0, 6), 10);
}

/* Gives `first` to every hash that a chain of near ones leads to from `index`. */
static void flood(size_t *firsts, size_t count, size_t index, size_t first, int bits)
{
    firsts[index] = first;
    for (size_t i = 0; i < count; i++) {
        if (firsts[i] == NO_MATCH && are_near(index, i, bits))
            flood(firsts, count, i, first, bits);
    }
}

static void test_groups_are_those_that_near_pairs_connect(void **state)
{
    static const size_t counts[] = { 0, 1, 2, 50, 1500 };
    static size_t expected[MOST_HASHES];

    (void)state;
    for (int bits = 0; bits <= MOST_NEAR_BITS; bits += 2) {
        for (const size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
            make_hashes(*count, bits);
            assert_int_equal(near_groups(hashes, *count, bits, matches, NULL), IMGPRE_OK);
            for (size_t i = 0; i < *count; i++)
                expected[i] = NO_MATCH;
            for (size_t i = 0; i < *count; i++) {
                if (expected[i] == NO_MATCH)
                    flood(expected, *count, i, i, bits);
                assert_int_equal(matches[i], expected[i]);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_distance_and_size),
        cmocka_unit_test(test_counts_that_need_keys_of_several_blocks),
        cmocka_unit_test(test_a_crowd_shrinks_to_one),
        cmocka_unit_test(test_a_slow_drift_is_not_one_group),
        cmocka_unit_test(test_groups_are_those_that_near_pairs_connect),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
