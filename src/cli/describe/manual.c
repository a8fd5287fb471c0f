/* The manual's reference. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/describe/describe.h"
#include "cli/passage.h"

enum { SOURCE_WIDTH = 76 };

/* Returns the bytes printed. A hyphen that is part of an option must stay an ASCII minus. */
static int print_roff(const char *text, size_t length, bool is_code)
{
    int printed = 0;

    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\\')
            printed += printf("\\e");
        else if (text[i] == '-' && (is_code || memchr(text, '-', min_size(length, 2))))
            printed += printf("\\-");
        else if (text[i] == '\'' || (i == 0 && text[i] == '.'))
            printed += printf("%s", text[i] == '.' ? "\\&." : "\\(aq");
        else
            printed += printf("%c", text[i]);
    }
    return printed;
}

/* roff wants each sentence to start a line. */
static void print_prose(const char *text, size_t length)
{
    const char *end = text + length;
    int column = 0;

    for (text += strspn(text, " \n"); text < end; text += strspn(text, " \n")) {
        size_t word = strcspn(text, " \n");

        if (column > 0 && column + 2 * (int)word > SOURCE_WIDTH)
            column = printf("\n") - 1;
        if (column > 0)
            column += printf(" ");
        column += print_roff(text, word, false);
        text += word;
        if (text[-1] == '.')
            column = printf("\n") - 1;
    }
    if (column > 0)
        putchar('\n');
}

static void print_code_line(const char *prompt, const char *text, size_t length)
{
    fputs(prompt, stdout);
    print_roff(text, length, true);
    putchar('\n');
}

static void print_description(const char *text)
{
    struct passage passage;
    bool was_kept = false;

    while (next_passage(&text, &passage)) {
        if (passage.length == 0)
            continue;
        if (passage.is_kept != was_kept)
            puts(passage.is_kept ? ".Bd -literal -offset 2n" : ".Ed");
        was_kept = passage.is_kept;
        if (passage.is_kept) {
            print_code_line("", passage.text + 2, passage.length - 2);
        } else {
            puts(".Pp");
            print_prose(passage.text, passage.length);
        }
    }
    if (was_kept)
        puts(".Ed");
}

static void print_option(const struct param *param)
{
    struct buffer text = { 0 };

    fputs(".It ", stdout);
    if (param->letter)
        printf("Fl %c , ", param->letter);
    printf("Fl \\-%s", param->name);
    param_format_placeholder(&text, param);
    if (text.size)
        printf(" %s \\&%s", param->choices ? "Cm" : "Ar", buffer_text(&text));
    putchar('\n');

    buffer_clear(&text);
    buffer_printf(&text, "%c%s", toupper((unsigned char)param->help[0]), param->help + 1);
    if (param->default_text)
        buffer_printf(&text, " (%s)", param->default_text);
    buffer_add_char(&text, '.');
    if (text.failed)
        exit(EXIT_FAILURE);
    print_prose(buffer_text(&text), text.size);
    buffer_free(&text);
}

static void print_options(const struct param *params)
{
    if (!params || !params->name)
        return;
    puts(".Bl -tag -width Ds");
    for (; params->name; params++)
        print_option(params);
    puts(".El");
}

void print_manual_options(void)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        printf(".Ss %s\n", option_tables[group].title);
        print_options(option_tables[group].params);
    }
}

static void print_groups_taken(unsigned groups)
{
    puts(".Pp\nIt takes the common options under");
    for (enum option_group group = 0; group < GROUP_GENERAL; group++) {
        if (groups & TAKES(group))
            printf(".Sx %s ,\n", option_tables[group].title);
    }
    printf("and\n.Sx %s .\n", option_tables[GROUP_GENERAL].title);
}

static void print_command(const struct command *command)
{
    const struct manual *manual = &command->manual;

    printf(".Ss %s\n.Nm Cm %s\n.Op Ar options\n", command->name, command->name);
    print_prose(command->operands, strlen(command->operands));
    print_description(manual->description);
    if (manual->matches) {
        puts(".Pp\n.Em Matches :");
        print_prose(manual->matches, strlen(manual->matches));
    }
    print_options(command->params);
    if (command->kind != COMMAND_STEPS)
        print_groups_taken(command->groups);
    puts(".Bd -literal -offset 2n");
    for (const char *const *example = manual->examples; *example; example++)
        print_code_line("$ ", *example, strlen(*example));
    puts(".Ed");
}

static void print_if_step(const struct command *command)
{
    if (command->kind == COMMAND_STEPS)
        print_command(command);
}

static void print_unless_step(const struct command *command)
{
    if (command->kind != COMMAND_STEPS)
        print_command(command);
}

void print_manual_commands(void)
{
    for_each_command(print_if_step);
    puts(".Sh COMMANDS");
    for_each_command(print_unless_step);
}
