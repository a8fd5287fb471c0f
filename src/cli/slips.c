#include "cli/slips.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "items/names.h"
#include "steps/other_names.h"

enum { MOST_HINTS = 4 };

/* "data.zip/train" is no file either, but fails otherwise. */
static bool is_absent(const char *path)
{
    struct stat facts;

    return strcmp(path, "-") != 0 && lstat(path, &facts) != 0 && errno == ENOENT;
}

/* Such as 128, 0.4,0.5, 640x480 or 50%. */
static bool is_like_number(const char *word)
{
    const char *rest = word + (*word == ',');
    double value;

    return number_scan(&rest, &value) && rest[strspn(rest, "0123456789.,xX%-")] == '\0';
}

static bool would_take(const struct param *param, const char *word)
{
    struct param trial = *param;
    struct arena arena = { 0 };
    union param_value value;

    if (param->type == PARAM_FLAG || param->type == PARAM_TEXT || param->type == PARAM_PATH)
        return false;
    trial.offset = 0;

    bool takes = param_parse(&trial, word, &value, &arena, NULL) == IMGPRE_OK;

    arena_free(&arena);
    return takes;
}

/* Adds the step's first option that would take the word, and those that may stand in its place. */
static void add_hints(struct buffer *hints, const struct param_set *options, const char *word)
{
    const struct param *first = NULL;
    int count = 0;

    if (param_find(options->params, word)) {
        buffer_printf(hints, "'--%s'", word);
        return;
    }
    for (const struct param *param = options->params; param && param->name; param++) {
        bool is_rival = first && first->group && param->group == first->group;

        if ((first && !is_rival) || param_given(options, param->name) || !would_take(param, word))
            continue;
        if (count++ < MOST_HINTS)
            buffer_printf(hints, "%s'--%s %s'", first ? " or " : "", param->name, word);
        first = first ? first : param;
    }
}

static enum imgpre_status refuse_value(const struct operand *operand, struct imgpre_error *error)
{
    struct buffer hints = { 0 };
    enum imgpre_status status = IMGPRE_OK;

    add_hints(&hints, operand->options, operand->word);
    if (hints.size)
        status = fail(error, IMGPRE_ERR_ARGUMENT, "no file is called '%.60s'; did you mean %s?",
                      operand->word, buffer_text(&hints));
    else if (is_like_number(operand->word))
        status = fail(error, IMGPRE_ERR_ARGUMENT,
                      "no file is called '%.60s', and a value needs its option; --help lists them",
                      operand->word);
    buffer_free(&hints);
    return status;
}

enum imgpre_status refuse_stray_word(const struct operand *operand, struct imgpre_error *error)
{
    const char *word = operand->word;
    const struct param *before = operand->after;
    const char *name = word + (*word == '+');
    const struct command *command = command_find(name);

    /* A shell's wildcard gives paths by the thousand, and they are spared the question. */
    if (strchr(word, '/') || has_image_extension(word) || !is_absent(word))
        return IMGPRE_OK;
    if (step_find(name) || (command && command->kind == COMMAND_ENDING))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "'%s' is a step, not a file; join steps with a lone +, as in '+ %s'", name,
                    name);

    if (before && is_like_number(word) && before->type == PARAM_NUMBERS && before->max_count != 1)
        return fail(
            error, IMGPRE_ERR_ARGUMENT,
            "--%s takes its numbers with commas between, and no spaces: --%s %.60s,%.60s...",
            before->name, before->name, operand->after_value, word + (*word == ','));
    if (before && is_like_number(word) && before->type == PARAM_SIZE)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s takes a size as one word: --%s %.60sx%.60s",
                    before->name, before->name, operand->after_value, word);
    TRY(refuse_value(operand, error));
    if (step_known_as(word))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "no file is called '%s'; did you mean + and then %s?", word,
                    step_known_as(word));
    return IMGPRE_OK;
}

enum imgpre_status refuse_output_as_input(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    const struct batch_options *batch = &options->batch;

    if (!(invocation->command->groups & TAKES(GROUP_OUTPUT)) || batch->output || batch->in_place ||
        options->preview || batch->input_count < 2)
        return IMGPRE_OK;

    const char *last = batch->inputs[batch->input_count - 1];
    bool takes_one_image = invocation->command == &command_steps && !options->tar &&
                           !batch->sample && !batch->part_text;

    /* Where several images can share a stream, a missing one is only a bad item. */
    if (is_absent(last) && !is_absent(batch->inputs[0]) &&
        (takes_one_image || !has_image_extension(last)))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%.200s does not exist; an output follows -o: did you mean '-o %.200s'?", last,
                    last);
    if (takes_one_image && batch->input_count == 2 && has_image_extension(last) &&
        has_image_extension(batch->inputs[0]) && !is_folder(last) && !is_folder(batch->inputs[0]))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "2 images cannot share one stream; add -o FOLDER/, or --tar; or did you mean "
                    "'-o %.200s'?",
                    last);
    return IMGPRE_OK;
}

enum imgpre_status refuse_command(const char *name, struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = name };

    if (*name != '+' && strchr(name, '+') && access(name, F_OK) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "unknown command '%.60s'; the + that joins steps needs spaces around it", name);
    if (step_known_as(name))
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown command '%s'; did you mean %s?", name,
                    step_known_as(name));
    suggestion_offer_steps(&nearest);
    for (const struct command_family *family = command_families; family->title; family++) {
        for (const struct command *const *command = family->commands; *command; command++)
            suggestion_offer(&nearest, (*command)->name);
    }
    if (nearest.best)
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown command '%.60s'; did you mean '%s'?", name,
                    nearest.best);
    if (access(name, F_OK) == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a command must come before '%.200s'; 'imgpre --help' lists them", name);
    return fail(error, IMGPRE_ERR_ARGUMENT, "unknown command '%.60s'; 'imgpre --help' lists them",
                name);
}
