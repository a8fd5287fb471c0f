/* The portable functions against libm's. */
#include <math.h>

#include "base/portable_math.h"

#include "unit.h"

enum { CASES = 20000 };

static void log2_and_exp2_are_within_a_few_last_places(void **state)
{
    (void)state;
    for (int i = 0; i < CASES; i++) {
        double power = 60.0 * i / CASES - 30;
        double value = exp2(power);

        assert_true(fabs(portable_exp2(power) - value) <= value * 1e-15);
        assert_true(fabs(portable_log2(value) - power) <= fmax(fabs(power), 1) * 1e-15);
    }
}

static void sine_and_cosine_are_nearly_always_libms(void **state)
{
    int differences = 0;

    (void)state;
    for (int i = -CASES; i <= CASES; i++) {
        double radians = 2 * M_PI * i / CASES;
        double sine, cosine;

        portable_sincos(radians, &sine, &cosine);
        assert_true(fabs(sine - sin(radians)) <= 0x1p-53);
        assert_true(fabs(cosine - cos(radians)) <= 0x1p-53);
        differences += sine != sin(radians) || cosine != cos(radians);
    }
    assert_in_range(differences, 0, CASES / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log2_and_exp2_are_within_a_few_last_places),
        cmocka_unit_test(sine_and_cosine_are_nearly_always_libms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
