/* The quick ways of reading and writing short numbers, against the C library's. */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"

#include "unit.h"

static void short_decimals_are_read_and_written_as_libc_does(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 50000; i++) {
        uint64_t bits = hash_next(0, i);
        int digits = 1 + (int)(bits % 15);
        char typed[32];

        snprintf(typed, sizeof typed, "%.*g", digits,
                 (double)(int32_t)(bits >> 32) / (double)(UINT64_C(1) << (bits >> 8) % 50));

        double expected = strtod(typed, NULL), value;
        char shortest[32];

        assert_true(number_parse(typed, &value));
        assert_memory_equal(&value, &expected, sizeof value);
        snprintf(shortest, sizeof shortest, "%.15g", expected);
        assert_string_equal(number_format(value).text, shortest);
    }
}

static void a_sign_or_a_point_alone_is_no_number(void **state)
{
    static const char *const texts[] = { "", "-", ".", "-.", "--1", "1-", "1..2", "1.2.3" };
    double value;

    (void)state;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(number_parse(texts[i], &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_decimals_are_read_and_written_as_libc_does),
        cmocka_unit_test(a_sign_or_a_point_alone_is_no_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
