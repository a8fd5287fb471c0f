#include "base/portable_math.h"

#include <math.h>

/* Enough that the next term of each series is below a double's precision. */
enum { LOG_TERMS = 20, EXP_TERMS = 18 };

double portable_log2(double value)
{
    int exponent;
    double mantissa = frexp(value, &exponent);
    double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;

    /* log m = 2 atanh((m - 1) / (m + 1)) */
    for (int term = LOG_TERMS - 1; term >= 0; term--)
        sum = sum * ratio * ratio + 1.0 / (2 * term + 1);
    return exponent + 2 * ratio * sum / M_LN2;
}

double portable_exp2(double value)
{
    double whole = floor(value);
    double rest = (value - whole) * M_LN2;
    double sum = 1;

    for (int term = EXP_TERMS; term > 0; term--)
        sum = 1 + sum * rest / term;
    return ldexp(sum, (int)whole);
}

/* A number of twice a double's precision: the nearest double, and what that lacks. */
struct pair {
    double high, low;
};

static struct pair exact_sum(double a, double b)
{
    double sum = a + b;
    double b_part = sum - a;

    return (struct pair){ sum, (a - (sum - b_part)) + (b - b_part) };
}

static struct pair pair_add(struct pair a, struct pair b)
{
    struct pair sum = exact_sum(a.high, b.high);

    return exact_sum(sum.high, sum.low + a.low + b.low);
}

static struct pair pair_multiply(struct pair a, double b)
{
    double product = a.high * b;

    return exact_sum(product, fma(a.high, b, -product) + a.low * b);
}

static struct pair pair_divide(struct pair a, double b)
{
    double quotient = a.high / b;

    return exact_sum(quotient, (fma(-quotient, b, a.high) + a.low) / b);
}

void portable_sincos(double radians, double *sine, double *cosine)
{
    /* Taylor's series: the cosine has the even powers, and the sine the odd ones. */
    struct pair sums[2] = { { 1, 0 }, { radians, 0 } };
    struct pair term = sums[1];

    for (int power = 2; fabs(term.high) > fabs(radians) * 0x1p-110; power++) {
        term = pair_divide(pair_multiply(term, radians), power % 2 ? power : -power);
        sums[power % 2] = pair_add(sums[power % 2], term);
    }
    *cosine = sums[0].high;
    *sine = sums[1].high;
}
