/* Keeping track of one table's options, and writing them back as text. */
#include "engine/options/param.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "engine/options/range.h"

enum { MOST_KEPT = 1024 };

struct kept_value {
    const struct param *param;
    struct ranges ranges; /* none, if `value` says all */
    union param_value value;
    int count; /* with those before it */
    const struct kept_value *earlier;
};

const struct param *param_find(const struct param *params, const char *name)
{
    for (const struct param *param = params; param && param->name; param++) {
        if (strcmp(param->name, name) == 0)
            return param;
    }
    return NULL;
}

static bool was_typed(const struct param_set *set, const struct param *param)
{
    return set->given >> (param - set->params) & 1;
}

bool param_given(const struct param_set *set, const char *name)
{
    const struct param *param = param_find(set->params, name);

    return param && was_typed(set, param);
}

bool param_repeated(const struct param_set *set, const char *name)
{
    const struct param *param = param_find(set->params, name);

    return param && set->repeated >> (param - set->params) & 1;
}

void param_note_given(struct param_set *set, const struct param *param)
{
    set->given |= UINT64_C(1) << (param - set->params);
}

void param_forget(struct param_set *set, const char *name)
{
    const struct param *param = param_find(set->params, name);

    if (param)
        set->given &= ~(UINT64_C(1) << (param - set->params));
}

const char *param_first_given(const struct param_set *set, const char *const *names)
{
    while (*names && !param_given(set, *names))
        names++;
    return *names;
}

static void format_numbers(struct buffer *out, const struct numbers *numbers)
{
    for (int i = 0; i < numbers->count; i++)
        buffer_printf(out, "%s%s%s", i ? "," : "", number_format(numbers->values[i]).text,
                      numbers->are_percent ? "%" : "");
}

static void format_size(struct buffer *out, const struct extent *size)
{
    buffer_printf(out, "%d", size->width);
    if (size->height != size->width)
        buffer_printf(out, "x%d", size->height);
}

static void format_option(struct buffer *out, const struct param *param, const void *value)
{
    buffer_printf(out, " --%s%s", param->name, param->type == PARAM_FLAG ? "" : " ");
    switch (param->type) {
    case PARAM_FLAG:
        break;
    case PARAM_INT:
        buffer_printf(out, "%d", *(const int *)value);
        break;
    case PARAM_COUNT:
        buffer_printf(out, "%" PRIu64, *(const uint64_t *)value);
        break;
    case PARAM_REAL:
        buffer_add_text(out, number_format(*(const double *)value).text);
        break;
    case PARAM_CHOICE:
        buffer_add_text(out, param->choices[*(const int *)value]);
        break;
    case PARAM_SIZE:
        format_size(out, value);
        break;
    case PARAM_NUMBERS:
        format_numbers(out, value);
        break;
    case PARAM_TEXT:
    case PARAM_PATH:
        escape_for_shell(out, *(const char *const *)value);
        break;
    }
}

static void format_kept(struct buffer *out, const struct kept_value *kept,
                        struct range_picker *picker)
{
    if (!kept->ranges.count) {
        format_option(out, kept->param, &kept->value);
        return;
    }
    buffer_printf(out, " --%s ", kept->param->name);
    ranges_format(out, kept->param, &kept->ranges, picker);
}

static void format_in_order(struct buffer *out, const struct kept_value *kept,
                            struct range_picker *picker)
{
    if (!kept)
        return;
    format_in_order(out, kept->earlier, picker);
    if (kept->param->typed)
        format_kept(out, kept, picker);
}

static const struct kept_value *find_kept(const struct param_set *set, const struct param *param)
{
    const struct kept_value *kept = set->kept;

    while (kept && kept->param != param)
        kept = kept->earlier;
    return kept;
}

void param_set_format_picked(struct buffer *out, const struct param_set *set,
                             struct range_picker *picker)
{
    format_in_order(out, set->kept, picker);
    for (const struct param *param = set->params; param && param->name; param++) {
        if (!was_typed(set, param) || param->typed)
            continue;

        const struct kept_value *kept = find_kept(set, param);

        if (kept)
            format_kept(out, kept, picker);
        else
            format_option(out, param, (const char *)set->args + param->offset);
    }
}

void param_set_format(struct buffer *out, const struct param_set *set)
{
    param_set_format_picked(out, set, NULL);
}

bool param_set_has_ranges(const struct param_set *set)
{
    for (const struct kept_value *kept = set->kept; kept; kept = kept->earlier) {
        if (kept->ranges.count && (kept->param->typed || kept == find_kept(set, kept->param)))
            return true;
    }
    return false;
}

void param_format_placeholder(struct buffer *out, const struct param *param)
{
    if (param->type == PARAM_CHOICE) {
        for (int i = 0; param->choices[i]; i++)
            buffer_printf(out, "%s%s", i ? "|" : "", param->choices[i]);
    } else if (param->type != PARAM_FLAG) {
        buffer_add_text(out, param->value_name ? param->value_name : "VALUE");
    }
}

enum imgpre_status param_set_init(struct param_set *set, const struct param *params, void *args,
                                  struct arena *arena, struct imgpre_error *error)
{
    *set = (struct param_set){ .params = params, .args = args };
    for (const struct param *param = params; param && param->name; param++) {
        if (param->default_text)
            TRY(param_parse(param, param->default_text, args, arena, error));
    }
    return IMGPRE_OK;
}

static size_t value_size(enum param_type type)
{
    static const size_t sizes[] = {
        [PARAM_FLAG] = sizeof(bool),
        [PARAM_INT] = sizeof(int),
        [PARAM_COUNT] = sizeof(uint64_t),
        [PARAM_REAL] = sizeof(double),
        [PARAM_CHOICE] = sizeof(int),
        [PARAM_SIZE] = sizeof(struct extent),
        [PARAM_NUMBERS] = sizeof(struct numbers),
        [PARAM_TEXT] = sizeof(const char *),
        [PARAM_PATH] = sizeof(const char *),
    };

    return sizes[type];
}

static enum imgpre_status keep(struct param_set *set, const struct param *param,
                               struct ranges ranges, struct arena *arena,
                               struct imgpre_error *error)
{
    struct kept_value kept = { .param = param, .ranges = ranges, .earlier = set->kept };

    kept.count = set->kept ? set->kept->count + 1 : 1;
    if (kept.count > MOST_KEPT)
        return fail(error, IMGPRE_ERR_ARGUMENT, "a step takes at most %d options such as --%s",
                    MOST_KEPT, param->name);
    memcpy(&kept.value, (const char *)set->args + param->offset, value_size(param->type));
    set->kept = arena_copy(arena, &kept, sizeof kept);
    return set->kept ? IMGPRE_OK : fail_memory(error);
}

enum imgpre_status param_set_store(struct param_set *set, const struct param *param,
                                   const char *text, struct arena *arena,
                                   struct imgpre_error *error)
{
    for (const struct param *other = set->params; param->group && other->name; other++) {
        if (other != param && other->group == param->group && was_typed(set, other))
            return fail(error, IMGPRE_ERR_ARGUMENT, "--%s and --%s exclude each other; keep one",
                        other->name, param->name);
    }

    struct ranges ranges = { 0 };

    if (!is_range(param, text))
        TRY(param_parse(param, text, set->args, arena, error));
    else if (set->takes_ranges || param->is_interval)
        TRY(ranges_parse(param, text, set->args, &ranges, arena, error));
    else
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s cannot vary from image to image, so it takes no range such as '%.60s'",
                    param->name, text);
    if (param->typed || ranges.count || find_kept(set, param))
        TRY(keep(set, param, ranges, arena, error));
    set->repeated |= set->given & UINT64_C(1) << (param - set->params);
    param_note_given(set, param);
    if (param->typed)
        param->typed(set->args);
    return IMGPRE_OK;
}
