/* Keeping track of one table's options, and writing them back as text. */
#include "engine/options/param.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"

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

static void format_option(struct buffer *out, const struct param *param, const void *args)
{
    const void *value = (const char *)args + param->offset;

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

void param_set_format(struct buffer *out, const struct param_set *set)
{
    if (set->sequence)
        buffer_add_text(out, set->sequence);
    for (const struct param *param = set->params; param && param->name; param++) {
        if (was_typed(set, param) && !param->typed)
            format_option(out, param, set->args);
    }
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

static enum imgpre_status extend_sequence(struct param_set *set, const struct param *param,
                                          struct arena *arena, struct imgpre_error *error)
{
    struct buffer text = { 0 };

    buffer_add_text(&text, set->sequence ? set->sequence : "");
    format_option(&text, param, set->args);
    set->sequence = text.failed ? NULL : arena_text(arena, text.data, text.size);
    buffer_free(&text);
    return set->sequence ? IMGPRE_OK : fail_memory(error);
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
    TRY(param_parse(param, text, set->args, arena, error));
    set->repeated |= set->given & UINT64_C(1) << (param - set->params);
    param_note_given(set, param);
    if (param->typed) {
        TRY(extend_sequence(set, param, arena, error));
        param->typed(set->args);
    }
    return IMGPRE_OK;
}
