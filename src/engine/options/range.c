#include "engine/options/range.h"

#include <string.h>

#include "base/number.h"

bool is_range(const struct param *param, const char *text)
{
    bool is_numeric = param->type == PARAM_INT || param->type == PARAM_COUNT ||
                      param->type == PARAM_REAL || param->type == PARAM_SIZE ||
                      param->type == PARAM_NUMBERS;

    return is_numeric && strstr(text, RANGE_MARK);
}

static const char *separators(const struct param *param)
{
    return param->type == PARAM_SIZE ? "xX" : ",";
}

/* Writes the value twice, with each range's low end and with its high one. Returns the count. */
static int split_ends(const struct param *param, const char *text, struct buffer *low,
                      struct buffer *high)
{
    for (int count = 1;; count++) {
        const char *end = text + strcspn(text, separators(param));
        const char *mark = strstr(text, RANGE_MARK);
        bool has_mark = mark && mark < end;
        const char *high_start = has_mark ? mark + strlen(RANGE_MARK) : text;

        buffer_add(low, text, (size_t)((has_mark ? mark : end) - text));
        /* 50..150% */
        if (has_mark && end[-1] == '%' && mark > text && mark[-1] != '%')
            buffer_add_char(low, '%');
        buffer_add(high, high_start, (size_t)(end - high_start));
        if (!*end)
            return count;
        buffer_add_char(low, *end);
        buffer_add_char(high, *end);
        text = end + 1;
    }
}

static double number_at(const struct param *param, const union param_value *value, int index)
{
    switch (param->type) {
    case PARAM_INT:
        return value->whole;
    case PARAM_COUNT:
        return (double)value->count;
    case PARAM_SIZE:
        return index ? value->size.height : value->size.width;
    case PARAM_NUMBERS:
        return value->numbers.values[index];
    default:
        return value->real;
    }
}

/* Reads the ranges->count numbers of `text`, and tells in ranges->are_percent what they are. */
static enum imgpre_status parse_end(const struct param *param, const char *text,
                                    struct ranges *ranges, const double **numbers,
                                    struct arena *arena, struct imgpre_error *error)
{
    struct param alone = *param;
    union param_value value;

    alone.offset = 0;
    TRY(param_parse(&alone, text, &value, arena, error));
    if (param->type == PARAM_NUMBERS && value.numbers.count != ranges->count)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s: a range needs a number at each end",
                    param->name);

    double *values = arena_alloc(arena, (size_t)ranges->count, sizeof *values);

    if (!values)
        return fail_memory(error);
    for (int i = 0; i < ranges->count; i++)
        values[i] = number_at(param, &value, i);
    *numbers = values;
    ranges->are_percent = param->type == PARAM_NUMBERS && value.numbers.are_percent;
    return IMGPRE_OK;
}

static enum imgpre_status parse_ends(const struct param *param, const char *low, const char *high,
                                     struct ranges *ranges, struct arena *arena,
                                     struct imgpre_error *error)
{
    TRY(parse_end(param, low, ranges, &ranges->low, arena, error));

    bool starts_in_percent = ranges->are_percent;

    TRY(parse_end(param, high, ranges, &ranges->high, arena, error));
    if (ranges->are_percent != starts_in_percent)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s: give both ends in per cent, or neither",
                    param->name);
    for (int i = 0; i < ranges->count; i++) {
        if (ranges->low[i] > ranges->high[i])
            return fail(error, IMGPRE_ERR_ARGUMENT, "--%s: a range goes upward, as in %s..%s",
                        param->name, number_format(ranges->high[i]).text,
                        number_format(ranges->low[i]).text);
        if (ranges->high[i] - ranges->low[i] > WIDEST_RANGE)
            return fail(error, IMGPRE_ERR_ARGUMENT, "--%s: a range spans at most %g", param->name,
                        WIDEST_RANGE);
    }
    return IMGPRE_OK;
}

enum imgpre_status ranges_parse(const struct param *param, const char *text, void *args,
                                struct ranges *ranges, struct arena *arena,
                                struct imgpre_error *error)
{
    /* "0...5" would run from 0 to .5. */
    if (strstr(text, RANGE_MARK "."))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s: '%.60s' has three dots; write a range as 0..5, or 0..0.5", param->name,
                    text);

    struct buffer low = { 0 }, high = { 0 };
    int count = split_ends(param, text, &low, &high);

    *ranges = (struct ranges){ .count = param->is_interval ? 0 : count };
    if (param->is_interval)
        buffer_printf(&low, ",%s", buffer_text(&high));

    enum imgpre_status status = low.failed || high.failed ? fail_memory(error) : IMGPRE_OK;

    if (status == IMGPRE_OK && !param->is_interval)
        status = parse_ends(param, buffer_text(&low), buffer_text(&high), ranges, arena, error);
    if (status == IMGPRE_OK)
        status = param_parse(param, buffer_text(&low), args, arena, error);
    buffer_free(&low);
    buffer_free(&high);
    return status;
}

/* The distance between the values that the option takes, or 0 if it takes all. */
static int spacing_of(const struct param *param)
{
    bool is_real = param->type == PARAM_REAL || param->type == PARAM_NUMBERS;

    return param->odd ? 2 : param->whole || !is_real;
}

static void format_end(struct buffer *out, const struct ranges *ranges, double value)
{
    buffer_add_text(out, number_format(value).text);
    if (ranges->are_percent)
        buffer_add_char(out, '%');
}

void ranges_format(struct buffer *out, const struct param *param, const struct ranges *ranges,
                   struct range_picker *picker)
{
    for (int i = 0; i < ranges->count; i++) {
        double low = ranges->low[i], high = ranges->high[i];

        if (i > 0)
            buffer_add_char(out, *separators(param));
        if (low < high && !picker) {
            format_end(out, ranges, low);
            buffer_add_text(out, RANGE_MARK);
        }
        format_end(out, ranges,
                   low < high && picker ? picker->pick(picker, low, high, spacing_of(param))
                                        : high);
    }
}
