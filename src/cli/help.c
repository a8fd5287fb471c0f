#include "cli/help.h"

#include <string.h>

#include "cli/command.h"
#include "cli/prose.h"
#include "cli/slips.h"

enum { COMMAND_COLUMN = 15, FAMILY_COLUMN = 20, OPTION_COLUMN = 26, LONGEST_LINE = 200 };

static const char purpose[] =
    "Turns folders of images into cleaned images, tensor files and shards, with the same pixels as "
    "Pillow, OpenCV and PyTorch. A lone + joins steps into a chain: one decode, and no files in "
    "between. Inputs are files, folders, archives, a list, or standard input.";

static const char *const overview_examples[] = {
    "imgpre tensorize --preset imagenet --labels dirs photos/ -o val.npy",
    "imgpre resize --long 512 photos/ -o small/",
    "imgpre tile --size 256 photos/ --annotations labels/ -o tiles/",
    "imgpre gray + median + threshold --sauvola scans/ -f png -o clean/",
    NULL,
};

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

static enum imgpre_status print_step_names(struct imgpre_error *error)
{
    struct buffer names = { 0 };

    print_heading("Image steps");
    for (const struct step_family *family = step_families; family->title; family++) {
        buffer_truncate(&names, 0);
        for (const struct step_type *const *type = family->steps; *type; type++)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", (*type)->name);
        print_entry(family->title, buffer_text(&names), FAMILY_COLUMN);
    }

    enum imgpre_status status = buffer_status(&names, error);

    buffer_free(&names);
    return status;
}

static enum imgpre_status print_overview(struct imgpre_error *error)
{
    puts("Usage: imgpre COMMAND [options] [+ COMMAND [options]]... [INPUT...] [-o OUTPUT]\n");
    print_description(purpose);
    TRY(print_step_names(error));
    for (const struct command_family *family = command_families; family->title; family++) {
        print_heading(family->title);
        for (const struct command *const *command = family->commands; *command; command++)
            print_entry((*command)->name, (*command)->manual.summary, COMMAND_COLUMN);
    }
    print_examples(overview_examples);
    print_heading("More help");
    print_entry("imgpre help COMMAND", "its options and examples", OPTION_COLUMN);
    print_entry("imgpre help steps", "a line on each image step", OPTION_COLUMN);
    print_entry("imgpre help options", "inputs, outputs, labels, masks, boxes, exit status",
                OPTION_COLUMN);
    print_entry("man imgpre-recipes", "worked examples, by task", OPTION_COLUMN);
    return IMGPRE_OK;
}

static enum imgpre_status print_steps(struct imgpre_error *error)
{
    (void)error;
    print_description("The steps of a chain. 'imgpre help STEP' says more of each.");
    for (const struct step_family *family = step_families; family->title; family++) {
        print_heading(family->title);
        for (const struct step_type *const *type = family->steps; *type; type++)
            print_entry((*type)->name, (*type)->manual.summary, FAMILY_COLUMN);
    }
    return IMGPRE_OK;
}

static enum imgpre_status print_common_options(struct imgpre_error *error)
{
    print_description("The options that commands share. They may stand in any step of a chain.");
    TRY(print_groups(~0U, error));
    print_heading("Exit status");
    print_indented("0 done; 1 the run failed; 2 the command line is wrong; 3 some items were left "
                   "out, or check or compare found something.");
    return IMGPRE_OK;
}

const struct help_topic help_topics[] = {
    { "steps", print_steps },
    { "options", print_common_options },
    { 0 },
};

static enum imgpre_status print_command(const struct command *command, struct imgpre_error *error)
{
    const struct manual *manual = &command->manual;
    char headline[LONGEST_LINE];

    snprintf(headline, sizeof headline, "%s: %s", command->name, manual->summary);
    print_description(headline);
    printf("\nUsage: imgpre %s%s [options] %s\n\n",
           command->kind == COMMAND_ENDING ? "[STEP +]... " : "", command->name, command->operands);
    print_description(manual->description);
    if (manual->matches) {
        print_heading("Matches");
        print_indented(manual->matches);
    }
    TRY(print_options("Options", command->params, error));
    TRY(print_options("At random", command->more_params, error));
    if (command->kind == COMMAND_STEPS)
        print_description(
            "\n'imgpre help options' lists those for inputs, outputs, masks and boxes.");
    else
        TRY(print_groups(command->groups | TAKES(GROUP_GENERAL), error));
    print_examples(manual->examples);
    return IMGPRE_OK;
}

enum imgpre_status print_help(const char *topic, struct imgpre_error *error)
{
    if (!topic)
        return print_overview(error);
    for (const struct help_topic *known = help_topics; known->name; known++) {
        if (strcmp(topic, known->name) == 0)
            return known->print(error);
    }
    if (command_find(topic))
        return print_command(command_find(topic), error);
    if (!step_find(topic))
        return refuse_command(topic, error);

    struct command step = command_of_step(step_find(topic));

    return print_command(&step, error);
}
