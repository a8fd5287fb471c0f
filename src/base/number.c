#include "base/number.h"

#include <float.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"

enum { LONGEST_NUMBER = 400 };

bool number_scan(const char **text, double *value)
{
    const char *radix = nl_langinfo(RADIXCHAR);
    size_t length = strspn(*text, "+-.0123456789eE");
    size_t point = min_size(strcspn(*text, "."), length);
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

struct number_text number_format(double value)
{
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
