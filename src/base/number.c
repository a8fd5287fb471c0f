#include "base/number.h"

#include <float.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

/* Doubles hold every integer up to this. */
#define EXACT_LIMIT 0x1p53

/* Up to 15 digits and their power of ten are both exact, so one division rounds as strtod does. */
static bool parse_short_decimal(const char *text, size_t length, double *value)
{
    double digits = 0;
    double scale = 0; /* until the point */

    if (length == 0 || length > DBL_DIG || text[0] == '.')
        return false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] >= '0' && text[i] <= '9') {
            digits = digits * 10 + (text[i] - '0');
            scale *= 10;
        } else if (text[i] == '.' && scale == 0) {
            scale = 1;
        } else {
            return false;
        }
    }
    *value = scale ? digits / scale : digits;
    return true;
}

static bool scan_with_strtod(const char **text, size_t length, double *value)
{
    const char *radix = nl_langinfo(RADIXCHAR);
    const char *dot = memchr(*text, '.', length);
    size_t point = dot ? (size_t)(dot - *text) : length;
    char local[LONGEST_NUMBER + 8];
    char *end;

    if (length > LONGEST_NUMBER)
        return false;
    /* strtod wants the locale's own decimal separator. */
    if (point < length)
        snprintf(local, sizeof local, "%.*s%s%.*s", (int)point, *text, radix,
                 (int)(length - point - 1), *text + point + 1);
    else
        snprintf(local, sizeof local, "%.*s", (int)length, *text);

    *value = strtod(local, &end);

    size_t used = (size_t)(end - local);

    *text += used > point ? used + 1 - strlen(radix) : used;
    return used > 0 && isfinite(*value);
}

bool number_scan(const char **text, double *value)
{
    size_t length = strspn(*text, "+-.0123456789eE");
    bool is_negative = **text == '-';

    if (!parse_short_decimal(*text + is_negative, length - is_negative, value))
        return scan_with_strtod(text, length, value);
    *value = is_negative ? -*value : *value;
    *text += length;
    return true;
}

bool number_scan_unsigned(const char **text, uint64_t *value)
{
    const char *start = *text;

    for (*value = 0; **text >= '0' && **text <= '9'; ++*text) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    }
    return *text != start;
}

bool number_parse(const char *text, double *value)
{
    return number_scan(&text, value) && *text == '\0';
}

bool number_parse_unsigned(const char *text, uint64_t *value)
{
    return number_scan_unsigned(&text, value) && *text == '\0';
}

bool number_parse_span(const char *text, size_t length, double *value)
{
    char copy[LONGEST_NUMBER + 1];

    if (parse_short_decimal(text, length, value))
        return true;
    if (length > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return number_parse(copy, value);
}

bool number_parse_integer(const char *text, size_t length, int64_t *value)
{
    bool is_negative = length > 0 && text[0] == '-';
    size_t end = is_negative;
    double real;

    for (*value = 0; end < length && text[end] >= '0' && text[end] <= '9'; end++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, text[end] - '0', value))
            return false;
    }
    if (end == length && end > is_negative) {
        *value = is_negative ? -*value : *value;
        return true;
    }
    if (!number_parse_span(text, length, &real) || real != floor(real) || fabs(real) > EXACT_LIMIT)
        return false;
    *value = (int64_t)real;
    return true;
}

struct number_text number_format_rounded(double value, int decimals)
{
    double scaled = fabs(value);

    for (int i = 0; i < decimals; i++)
        scaled *= 10;
    if (!(scaled <= EXACT_LIMIT))
        return number_format(value);

    uint64_t digits = (uint64_t)llround(scaled);
    bool is_negative = value < 0 && digits > 0;
    struct number_text result = { 0 };
    char *end = result.text + sizeof result.text - 1;
    char *start = end;

    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--start = '-';
    memmove(result.text, start, (size_t)(end - start) + 1);
    return result;
}

/* True if it has at most 6 digits on each side of the point, and %g would write no exponent. */
static bool is_short_decimal(double value)
{
    return (value == 0 || (fabs(value) >= 1e-4 && fabs(value) < 1e6)) &&
           rint(value * 1e6) / 1e6 == value;
}

struct number_text number_format(double value)
{
    if (is_short_decimal(value))
        return number_format_rounded(value, 6);

    const char *radix = nl_langinfo(RADIXCHAR);
    struct number_text result;

    /* Adding zero turns -0 into 0. */
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value + 0.0);
        if (strtod(result.text, NULL) == value)
            break;
    }

    char *point = strstr(result.text, radix);

    if (point) {
        const char *fraction = point + strlen(radix);

        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return result;
}
