#include "steps/random/options.h"

enum imgpre_status check_interval(struct numbers interval, const char *option,
                                  struct imgpre_error *error)
{
    if (interval.values[0] > interval.values[1])
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s takes the smaller number first", option);
    return IMGPRE_OK;
}

enum imgpre_status option_as_typed(const struct step_setup *setup, const char *name,
                                   const char **text)
{
    struct param_set alone = { .params = setup->options->params, .args = setup->options->args };
    struct buffer typed = { 0 };

    if (param_given(setup->options, name))
        param_note_given(&alone, param_find(alone.params, name));
    param_set_format(&typed, &alone);
    *text = typed.failed ? NULL : arena_copy(setup->arena, buffer_text(&typed), typed.size + 1);
    buffer_free(&typed);
    return *text ? IMGPRE_OK : fail_memory(setup->error);
}
