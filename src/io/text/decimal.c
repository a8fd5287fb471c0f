#include "io/text/decimal.h"

#include <string.h>

#include "base/number.h"
#include "io/text/text_file.h"

enum { LONGEST_CELL = 128 };

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"

const char *decimal_after_minus(const char *number)
{
    if (strncmp(number, MINUS_SIGN, strlen(MINUS_SIGN)) == 0)
        return number + strlen(MINUS_SIGN);
    return number + (*number == '-');
}

bool decimal_parse(const char *cell, double *value)
{
    const char *rest = decimal_after_minus(cell);
    char text[LONGEST_CELL] = "-";
    size_t size = strlen(rest) + 1;

    if (size >= sizeof text)
        return false;
    memcpy(text + (rest != cell), rest, size);

    char *comma = strchr(text, ',');

    if (comma)
        *comma = '.';
    return number_parse(text, value);
}

bool decimal_could_be_thousands(const char *number)
{
    const char *digits = decimal_after_minus(number);
    size_t whole = strspn(digits, DIGITS);

    if (whole < 1 || whole > 3 || digits[0] == '0')
        return false;
    return (digits[whole] == ',' || digits[whole] == '.') &&
           strspn(digits + whole + 1, DIGITS) == 3 && digits[whole + 4] == '\0';
}

bool decimal_is_grouped(const char *text, char mark)
{
    const char *at = decimal_after_minus(text);
    size_t first = strspn(at, DIGITS);

    if (first < 1 || first > 3 || at[0] == '0' || at[first] != mark)
        return false;
    for (at += first; *at == mark && strspn(at + 1, DIGITS) == 3;)
        at += 4;
    return *at == '\0' ||
           (*at != mark && strchr(".,", *at) && at[1 + strspn(at + 1, DIGITS)] == '\0');
}

void decimal_marks_note(struct decimal_marks *marks, const char *number, size_t line)
{
    if (!marks->point_line && strchr(number, '.'))
        marks->point_line = line;
    if (!strchr(number, ','))
        return;
    if (!marks->comma_line)
        marks->comma_line = line;
    marks->has_sure_comma |= !decimal_could_be_thousands(number);
}

enum imgpre_status decimal_marks_check(const struct decimal_marks *marks, const char *path,
                                       struct imgpre_error *error)
{
    if (marks->comma_line && marks->point_line)
        return fail_at_line(error, path, marks->comma_line,
                            "a number has a comma, and one on line %zu a point; use one decimal "
                            "mark and no thousands separators",
                            marks->point_line);
    if (marks->comma_line && !marks->has_sure_comma)
        return fail_at_line(error, path, marks->comma_line,
                            "the comma in a number could mark decimals or thousands; "
                            "write 1.234 or 1234");
    return IMGPRE_OK;
}
