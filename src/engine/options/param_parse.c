/* From an option's text to its value. */
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "engine/options/other_words.h"
#include "engine/options/param.h"

static enum imgpre_status refuse(const char *text, const char *wanted, struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_ARGUMENT, "'%.60s' is not %s", text, wanted);
}

static enum imgpre_status check_number(const struct param *param, double value,
                                       struct imgpre_error *error)
{
    bool has_range = param->min != 0 || param->max != 0;

    if (param->positive && value <= 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s must be above 0", number_format(value).text);
    if (param->positive && param->min == 0 && has_range && value > param->max)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s must be at most %s", number_format(value).text,
                    number_format(param->max).text);
    if (has_range && (value < param->min || value > param->max))
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s must be from %s to %s",
                    number_format(value).text, number_format(param->min).text,
                    number_format(param->max).text);
    if ((param->whole || param->type == PARAM_INT) && value != floor(value))
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s must be a whole number",
                    number_format(value).text);
    if (param->odd && fmod(value, 2) == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s must be odd, such as %.0f",
                    number_format(value).text, value + 1);
    return IMGPRE_OK;
}

/* Moves the point in the text, since dividing by 100 would not give the double that 0.333 is. */
static double hundredths(double value)
{
    struct number_text number = number_format(value);
    char text[sizeof number.text + sizeof "e-2"];
    double share;

    snprintf(text, sizeof text, "%se-2", number.text);
    return number_parse(text, &share) ? share : value / 100;
}

/* *is_percent tells whether it is still one, because it is of white. */
static bool scan_number(const struct param *param, const char **text, double *value,
                        bool *is_percent)
{
    if (!number_scan(text, value))
        return false;
    *is_percent = **text == '%' && param->percent != PERCENT_REFUSED;
    *text += *is_percent;
    if (*is_percent && param->percent == PERCENT_OF_ONE) {
        *value = hundredths(*value);
        *is_percent = false;
    }
    return true;
}

static enum imgpre_status parse_real(const struct param *param, const char *text, double *value,
                                     struct imgpre_error *error)
{
    const char *rest = text;
    bool is_percent;

    if (!scan_number(param, &rest, value, &is_percent) || *rest)
        return refuse(text, "a finite number", error);
    return check_number(param, *value, error);
}

static enum imgpre_status parse_int(const struct param *param, const char *text, int *value,
                                    struct imgpre_error *error)
{
    double number;

    if (!number_parse(text, &number))
        return refuse(text, "a whole number", error);
    TRY(check_number(param, number, error));
    if (fabs(number) > INT_MAX)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%.60s is too large", text);
    *value = (int)number;
    return IMGPRE_OK;
}

static enum imgpre_status parse_count(const struct param *param, const char *text, uint64_t *value,
                                      struct imgpre_error *error)
{
    static const char suffixes[] = "KMG";
    const char *rest = text;
    uint64_t unit = 1;
    bool has_digits = number_scan_unsigned(&rest, value);
    const char *suffix = *rest ? strchr(suffixes, toupper((unsigned char)*rest)) : NULL;

    if (suffix) {
        unit <<= 10 * (suffix - suffixes + 1);
        rest++;
    }
    if (!has_digits || *rest || __builtin_mul_overflow(*value, unit, value))
        return refuse(text, "a whole number such as 500, 64K, 100M or 2G", error);
    return check_number(param, (double)*value, error);
}

/* Among models, "blip" is no slip for "clip", and "dinov3" none for "dinov2". */
static bool may_be_another_name(const char *typed, const char *nearest)
{
    static const char digits[] = "0123456789";

    return strlen(nearest) <= 4 ||
           strcmp(typed + strcspn(typed, digits), nearest + strcspn(nearest, digits)) != 0;
}

static enum imgpre_status parse_choice(const struct param *param, const char *text, int *value,
                                       struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = text };
    struct buffer choices = { 0 };

    for (*value = 0; param->choices[*value]; ++*value) {
        if (strcmp(param->choices[*value], text) == 0)
            return IMGPRE_OK;
    }
    for (*value = 0; param->choices[*value]; ++*value) {
        if (is_other_word_for(text, param->choices[*value]))
            return IMGPRE_OK;
        suggestion_offer(&nearest, param->choices[*value]);
    }
    param_format_placeholder(&choices, param);
    if (param->advice && (!nearest.best || may_be_another_name(text, nearest.best)))
        buffer_printf(&choices, "; %s", param->advice);
    else if (nearest.best)
        buffer_printf(&choices, "; did you mean '%s'?", nearest.best);
    error_set(error, "'%.60s' is not one of %s", text, buffer_text(&choices));
    buffer_free(&choices);
    return IMGPRE_ERR_ARGUMENT;
}

static enum imgpre_status parse_size(const struct param *param, const char *text,
                                     struct extent *size, struct imgpre_error *error)
{
    const char *rest = text;
    uint64_t width;
    bool is_size = number_scan_unsigned(&rest, &width);
    uint64_t height = width;

    if (is_size && *rest)
        is_size = (*rest == 'x' || *rest == 'X') && number_parse_unsigned(rest + 1, &height);
    if (!is_size)
        return refuse(text, "a size such as 640x480, or 224 for a square", error);
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
        return fail(error, IMGPRE_ERR_ARGUMENT, "each side of %.60s must be from 1 to %d", text,
                    MAX_SIDE);
    TRY(check_number(param, (double)width, error));
    TRY(check_number(param, (double)height, error));
    *size = (struct extent){ (int)width, (int)height };
    return IMGPRE_OK;
}

static enum imgpre_status check_count(const struct param *param, size_t count,
                                      struct imgpre_error *error)
{
    size_t fewest = param->min_count ? (size_t)param->min_count : 1;
    size_t most = param->max_count ? (size_t)param->max_count : MAX_NUMBERS;

    if (count >= fewest && count <= most)
        return IMGPRE_OK;
    if (most == 1)
        return fail(error, IMGPRE_ERR_ARGUMENT, "takes one number, with a point for decimals");
    if (fewest == most)
        return fail(error, IMGPRE_ERR_ARGUMENT, "takes %zu numbers with commas between, not %zu",
                    most, count);
    return fail(error, IMGPRE_ERR_ARGUMENT, "takes %zu to %zu numbers with commas between, not %zu",
                fewest, most, count);
}

static const char *numbers_wanted(const struct param *param)
{
    if (param->percent == PERCENT_OF_COLOR)
        return "a list of numbers with commas between, or " COLOR_NAMES;
    return param->max_count == 1 ? "a finite number"
                                 : "a list of finite numbers with commas between";
}

static enum imgpre_status parse_numbers(const struct param *param, const char *text,
                                        struct numbers *numbers, struct arena *arena,
                                        struct imgpre_error *error)
{
    size_t count = 1, percent_count = 0;

    if (param->percent == PERCENT_OF_COLOR && color_by_name(text))
        text = color_by_name(text);
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        count++;
    TRY(check_count(param, count, error));

    double *values = arena_alloc(arena, count, sizeof *values);
    const char *rest = text;

    if (!values)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        rest += strspn(rest, " ");

        bool is_percent;
        bool is_number = scan_number(param, &rest, &values[i], &is_percent);

        rest += strspn(rest, " ");
        if (!is_number || *rest++ != (i + 1 < count ? ',' : '\0'))
            return refuse(text, numbers_wanted(param), error);
        TRY(check_number(param, values[i], error));
        percent_count += is_percent;
    }
    if (percent_count > 0 && percent_count < count)
        return fail(error, IMGPRE_ERR_ARGUMENT, "give all of %.60s in per cent, or none", text);
    *numbers = (struct numbers){ values, (int)count, percent_count > 0 };
    return IMGPRE_OK;
}

static enum imgpre_status parse_text(const char *text, const char **value, struct arena *arena,
                                     struct imgpre_error *error)
{
    if (!*text)
        return fail(error, IMGPRE_ERR_ARGUMENT, "the value is empty");
    *value = arena_text(arena, text, strlen(text));
    return *value ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status parse_value(const struct param *param, const char *text, void *value,
                                      struct arena *arena, struct imgpre_error *error)
{
    switch (param->type) {
    case PARAM_FLAG:
        *(bool *)value = true;
        return IMGPRE_OK;
    case PARAM_INT:
        return parse_int(param, text, value, error);
    case PARAM_COUNT:
        return parse_count(param, text, value, error);
    case PARAM_REAL:
        return parse_real(param, text, value, error);
    case PARAM_CHOICE:
        return parse_choice(param, text, value, error);
    case PARAM_SIZE:
        return parse_size(param, text, value, error);
    case PARAM_NUMBERS:
        return parse_numbers(param, text, value, arena, error);
    case PARAM_TEXT:
    case PARAM_PATH:
        break;
    }
    return parse_text(text, value, arena, error);
}

enum imgpre_status param_parse(const struct param *param, const char *text, void *args,
                               struct arena *arena, struct imgpre_error *error)
{
    enum imgpre_status status =
        parse_value(param, text, (char *)args + param->offset, arena, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "--%s", param->name);
    return status;
}
