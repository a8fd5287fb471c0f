#include "cli/help.h"

#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "cli/passage.h"
#include "steps/other_names.h"

enum { WIDEST_TEXT = 100, NAME_COLUMN = 18, OPTION_COLUMN = 26, NARROW_INDENT = 8 };

static const char *const overview_examples[] = {
    "imgpre tensorize --preset imagenet --labels dirs photos/ -o val.npy",
    "imgpre resize --long 512 photos/ -o small/",
    "imgpre gray + median + threshold --sauvola scans/ -f png -o clean/",
    "imgpre gauss -s 1.5 < photo.jpg | imgpre sobel > edges.png",
    NULL,
};

static int text_width(void)
{
    return clamp_int(terminal_width(stdout) - 1, 20, WIDEST_TEXT);
}

/* Prints `length` bytes from `column` on, breaking lines between words. */
static void print_wrapped(const char *text, size_t length, int column, int indent)
{
    const char *end = text + length;
    int width = text_width();
    bool is_first = true;

    for (text += strspn(text, " "); text < end; text += strspn(text, " ")) {
        int word = (int)strcspn(text, " \n");

        if (!is_first && column + 1 + word > width)
            column = printf("\n%*s", indent, "") - 1;
        else if (!is_first)
            column += printf(" ");
        column += printf("%.*s", word, text);
        text += word;
        is_first = false;
        if (text < end && *text == '\n')
            text++;
    }
    putchar('\n');
}

static void print_description(const char *text)
{
    struct passage passage;

    while (next_passage(&text, &passage)) {
        if (passage.is_kept)
            printf("%.*s\n", (int)passage.length, passage.text);
        else
            print_wrapped(passage.text, passage.length, 0, 0);
    }
}

static void print_heading(const char *title)
{
    printf("\n%s%s:%s\n", terminal_style(stdout, STYLE_BOLD), title,
           terminal_style(stdout, STYLE_PLAIN));
}

/* A term, and its meaning in a second column; below it, if there is no room. */
static void print_entry(const char *term, const char *meaning, int indent)
{
    int column = printf("  %s", term);

    if (text_width() < 2 * indent + 8)
        indent = NARROW_INDENT;
    if (column + 2 > indent)
        column = printf("\n") - 1;
    printf("%*s", indent - column, "");
    print_wrapped(meaning, strlen(meaning), indent, indent);
}

static enum imgpre_status print_options(const char *title, const struct param *params,
                                        struct imgpre_error *error)
{
    struct buffer term = { 0 };
    struct buffer meaning = { 0 };

    if (params && params->name)
        print_heading(title);
    for (; params && params->name && !term.failed && !meaning.failed; params++) {
        buffer_clear(&term);
        buffer_clear(&meaning);
        if (params->letter)
            buffer_printf(&term, "-%c, ", params->letter);
        buffer_printf(&term, "--%s%s", params->name, params->type == PARAM_FLAG ? "" : " ");
        if (params->choices && params->value_name)
            buffer_add_text(&term, params->value_name);
        else
            param_format_placeholder(&term, params);
        buffer_add_text(&meaning, params->help);
        if (params->default_text)
            buffer_printf(&meaning, " (%s)", params->default_text);
        print_entry(buffer_text(&term), buffer_text(&meaning), OPTION_COLUMN);
    }

    bool has_failed = term.failed || meaning.failed;

    buffer_free(&term);
    buffer_free(&meaning);
    return has_failed ? fail_memory(error) : IMGPRE_OK;
}

static enum imgpre_status print_groups(unsigned groups, struct imgpre_error *error)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        if (groups & TAKES(group))
            TRY(print_options(option_tables[group].title, option_tables[group].params, error));
    }
    return IMGPRE_OK;
}

static void print_examples(const char *const *examples)
{
    print_heading("Examples");
    for (; *examples; examples++)
        printf("  %s\n", *examples);
}

static void print_commands(const char *title, enum command_kind kind)
{
    print_heading(title);
    for (const struct command *const *command = command_registry; *command; command++) {
        if ((*command)->kind == kind)
            print_entry((*command)->name, (*command)->manual.summary, NAME_COLUMN);
    }
}

static enum imgpre_status print_overview(struct imgpre_error *error)
{
    puts("Usage: imgpre COMMAND [options] [+ COMMAND [options]]... [INPUT...] [-o OUTPUT]\n");
    print_description(command_steps.manual.description);
    print_heading("Image steps");
    for (const struct step_type *const *type = step_registry; *type; type++)
        print_entry((*type)->name, (*type)->manual.summary, NAME_COLUMN);
    print_commands("Endings of a chain", COMMAND_ENDING);
    print_commands("Other commands", COMMAND_ALONE);
    TRY(print_groups(~0U, error));
    print_examples(overview_examples);
    print_description(
        "\nExit status: 0 done; 1 the run failed; 2 the command line is wrong; 3 some "
        "items were left out. 'imgpre COMMAND --help' and 'man imgpre' say more.");
    return IMGPRE_OK;
}

static enum imgpre_status print_topic(const struct command *command, struct imgpre_error *error)
{
    const struct manual *manual = &command->manual;

    printf("Usage: imgpre %s%s [options] %s\n\n",
           command->kind == COMMAND_ENDING ? "[STEP +]... " : "", command->name, command->operands);
    print_description(manual->description);
    if (manual->matches) {
        print_heading("Matches");
        print_wrapped(manual->matches, strlen(manual->matches), printf("  "), 2);
    }
    TRY(print_options("Options", command->params, error));
    TRY(print_options("At random", command->more_params, error));
    if (command->kind == COMMAND_STEPS)
        print_description("\n'imgpre --help' lists the options for inputs and outputs.");
    else
        TRY(print_groups(command->groups | TAKES(GROUP_GENERAL), error));
    print_examples(manual->examples);
    return IMGPRE_OK;
}

enum imgpre_status print_help(const char *topic, struct imgpre_error *error)
{
    if (!topic)
        return print_overview(error);
    if (command_find(topic))
        return print_topic(command_find(topic), error);
    if (!step_find(topic))
        return refuse_command(topic, error);

    struct command step = command_of_step(step_find(topic));

    return print_topic(&step, error);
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
    for (const struct step_type *const *type = step_registry; *type; type++)
        suggestion_offer(&nearest, (*type)->name);
    for (const struct command *const *command = command_registry; *command; command++)
        suggestion_offer(&nearest, (*command)->name);
    if (nearest.best)
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown command '%.60s'; did you mean '%s'?", name,
                    nearest.best);
    if (access(name, F_OK) == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a command must come before '%.200s'; 'imgpre --help' lists them", name);
    return fail(error, IMGPRE_ERR_ARGUMENT, "unknown command '%.60s'; 'imgpre --help' lists them",
                name);
}
