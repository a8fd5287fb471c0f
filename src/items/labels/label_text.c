#include "items/labels/label_text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "io/text/csv.h"
#include "io/text/decimal.h"
#include "items/labels/label.h"

bool label_is_gap(const char *label, bool among_numbers)
{
    return *label == '\0' || csv_is_word(label, "n/a") ||
           (among_numbers &&
            (*label == '#' || strcmp(label, "-") == 0 || csv_is_word(label, "na nan null none ?")));
}

/* As numpy.savetxt writes: 2.000e+00. Without its sign, "2e5" is more likely a code. */
static bool exponent_as_integer(const char *label, int64_t *value)
{
    double number;

    if (!decimal_parse(label, &number) || fabs(number) > 0x1p53 || number != floor(number))
        return false;
    *value = (int64_t)number;
    return true;
}

bool label_as_integer(const char *label, int64_t *value)
{
    if (strchr(label, '+'))
        return exponent_as_integer(label, value);

    const char *digits = decimal_after_minus(label);
    bool is_negative = digits != label;
    uint64_t size;

    if (!number_scan_unsigned(&digits, &size) || size > INT64_MAX)
        return false;
    if ((*digits == '.' || *digits == ',') && digits[1] == '0')
        digits += 1 + strspn(digits + 1, "0");
    *value = is_negative ? -(int64_t)size : (int64_t)size;
    return *digits == '\0';
}

bool label_as_flag(const char *label, int64_t *flag)
{
    *flag = strcasecmp(label, "true") == 0;
    if (*flag || strcasecmp(label, "false") == 0)
        return true;
    return label_as_integer(label, flag) && *flag >= -1 && *flag <= 1;
}

bool label_is_bracketed(const char *label)
{
    return label[0] == '[' && label[strlen(label) - 1] == ']';
}

/* Ends the part at *rest, in place, and moves past its separator. */
static const char *cut_part(char **rest, char separator, bool has_quotes)
{
    char *part = *rest;
    char *closing = has_quotes && (*part == '\'' || *part == '"') ? strchr(part + 1, *part) : NULL;
    char *after = closing ? closing : part;

    after += strcspn(after, (const char[]){ separator, '\0' });
    *rest = after + (*after != '\0');

    char *end = closing ? closing : after;

    while (!closing && end > part && end[-1] == ' ')
        end--;
    *end = '\0';
    return closing ? part + 1 : part;
}

enum imgpre_status label_split(const char *label, char separator, struct arena *arena,
                               struct label_parts *parts, struct imgpre_error *error)
{
    bool is_list = separator != LABEL_PART_END && label_is_bracketed(label);
    char *rest = arena_text(arena, label + is_list, strlen(label) - (is_list ? 2 : 0));
    size_t most = 1;

    for (const char *at = label; *at; at++)
        most += *at == separator;
    *parts = (struct label_parts){ arena_alloc(arena, most, sizeof *parts->at) };
    if (!rest || !parts->at)
        return fail_memory(error);
    while (*(rest += strspn(rest, " \n")))
        parts->at[parts->count++] = cut_part(&rest, separator, is_list);
    if (parts->count > LABEL_WIDTH_LIMIT)
        return fail(error, IMGPRE_ERR_LIMIT, "the label is past the limit of %d values",
                    LABEL_WIDTH_LIMIT);
    return IMGPRE_OK;
}
