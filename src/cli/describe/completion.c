/* Shell completions. Each finds the step that the cursor is in: the word after the last "+". */
#include <stdlib.h>
#include <string.h>

#include "cli/describe/describe.h"
#include "cli/help.h"
#include "tensor/files/tensor_file.h"

enum { LONGEST_OFFER = 1024 };

typedef void option_visitor(const struct command *command, const struct param *param);

static void for_each_option(const struct command *command, option_visitor *visit)
{
    for (const struct param *param = command->params; param && param->name; param++)
        visit(command, param);
    for (const struct param *param = command->more_params; param && param->name; param++)
        visit(command, param);
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        if (group != GROUP_GENERAL && !(command->groups & TAKES(group)))
            continue;
        for (const struct param *param = option_tables[group].params; param->name; param++)
            visit(command, param);
    }
}

/* The words that a shell offers for an option's value, with a space before each. */
struct offer {
    char words[LONGEST_OFFER];
};

static void offer_word(struct offer *offer, const char *word, size_t length)
{
    size_t used = strlen(offer->words);

    if (used + length + 1 >= sizeof offer->words)
        exit(EXIT_FAILURE);
    snprintf(offer->words + used, sizeof offer->words - used, " %.*s", (int)length, word);
}

static void offer_all(struct offer *offer, const char *const *words)
{
    for (; *words; words++)
        offer_word(offer, *words, strlen(*words));
}

static void offer_formats(struct offer *offer, const struct command *command)
{
    if (command->writes_tensors)
        offer_all(offer, tensor_extensions);
    if (!(command->groups & TAKES(GROUP_ENCODING)))
        return;
    for (const struct image_format *const *format = image_formats; *format; format++) {
        if (!(*format)->is_read_only)
            offer_all(offer, (*format)->extensions);
    }
}

/* In a placeholder such as "dirs|FILE", what is in lower case stands for itself. */
static void offer_literals(struct offer *offer, const char *placeholder)
{
    for (const char *word = placeholder; *word; word += *word == '|') {
        size_t length = strcspn(word, "|");

        if (strspn(word, "abcdefghijklmnopqrstuvwxyz") == length)
            offer_word(offer, word, length);
        word += length;
    }
}

static struct offer offer_for(const struct command *command, const struct param *param)
{
    struct offer offer = { "" };

    if (param->choices)
        offer_all(&offer, param->choices);
    else if (strcmp(param->name, "format") == 0)
        offer_formats(&offer, command);
    else if (param->value_name)
        offer_literals(&offer, param->value_name);
    return offer;
}

/* The inside of a string in double quotes, in any of the three shells. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++)
        printf("%s%c", strchr("\"\\$", *text) || strchr(special, *text) ? "\\" : "", *text);
}

static void bash_option(const struct command *command, const struct param *param)
{
    (void)command;
    printf(" --%s", param->name);
}

static void bash_options(const struct command *command)
{
    printf("    %s) options=\"", command->name);
    for_each_option(command, bash_option);
    puts("\" ;;");
}

static void bash_value(const struct command *command, const struct param *param)
{
    struct offer offer = offer_for(command, param);

    if (!*offer.words)
        return;
    printf("    %s:--%s", command->name, param->name);
    if (param->letter)
        printf(" | %s:-%c", command->name, param->letter);
    printf(") words=\"%s\" ;;\n", offer.words);
}

static void bash_values(const struct command *command)
{
    for_each_option(command, bash_value);
}

static void print_name(const struct command *command)
{
    printf(" %s", command->name);
}

static void print_help_topics(void)
{
    for (const struct help_topic *topic = help_topics; topic->name; topic++)
        printf(" %s", topic->name);
    for_each_command(print_name);
}

void print_bash_completion(void)
{
    puts("_imgpre() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    local start=1 index options='--help --version' words=''\n"
         "    for ((index = 1; index < COMP_CWORD; index++)); do\n"
         "        [[ ${COMP_WORDS[index]} == + ]] && start=$((index + 1))\n"
         "    done\n"
         "    case ${COMP_WORDS[start]} in");
    for_each_command(bash_options);
    puts("    esac\n"
         "    case ${COMP_WORDS[start]}:$previous in");
    for_each_command(bash_values);
    fputs("    help:help) words=\"", stdout);
    print_help_topics();
    fputs("\" ;;\n"
          "    esac\n"
          "    ((start == COMP_CWORD)) && words=\"help",
          stdout);
    for_each_command(print_name);
    puts("\"\n"
         "    [[ $word == -* ]] && words=$options\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _imgpre imgpre");
}

static void zsh_name(const struct command *command)
{
    printf("        \"%s:", command->name);
    print_quoted(command->manual.summary, "`");
    puts("\"");
}

static void zsh_option(const struct command *command, const struct param *param)
{
    struct offer offer = offer_for(command, param);

    if (param->letter)
        printf("        {-%c,--%s}\"[", param->letter, param->name);
    else
        printf("        \"--%s[", param->name);
    print_quoted(param->help, "`[]");
    putchar(']');
    if (*offer.words && param->type == PARAM_PATH)
        printf(":value:{compadd%s || _files}", offer.words);
    else if (*offer.words)
        printf(":value:(%s)", offer.words + 1);
    else if (param->type != PARAM_FLAG)
        printf(":%s:%s", param->value_name, param->type == PARAM_PATH ? "_files" : " ");
    puts("\"");
}

static void zsh_options(const struct command *command)
{
    printf("%s) specs=(\n", command->name);
    for_each_option(command, zsh_option);
    puts("    ) ;;");
}

void print_zsh_completion(void)
{
    puts("#compdef imgpre\n"
         "local -a specs before=(\"${(@)words[1,CURRENT-1]}\")\n"
         "local -i skipped=${before[(Ie)+]}\n"
         "((skipped == 0)) && skipped=1\n"
         "shift $skipped words\n"
         "((CURRENT -= skipped))\n"
         "if ((CURRENT == 1)); then\n"
         "    specs=(\n"
         "        \"help:say more of a command or a topic\"");
    for_each_command(zsh_name);
    puts("    )\n"
         "    _describe command specs\n"
         "    return\n"
         "fi\n"
         "case $words[1] in");
    for_each_command(zsh_options);
    fputs("help) specs=(\"1:topic:(", stdout);
    print_help_topics();
    puts(")\") ;;\n"
         "esac\n"
         "_arguments -S $specs '*:file:_files'");
}

static void fish_option(const struct command *command, const struct param *param)
{
    struct offer offer = offer_for(command, param);

    printf("complete -c imgpre -n '__imgpre_step_is %s' -l %s", command->name, param->name);
    if (param->letter)
        printf(" -s %c", param->letter);
    if (param->type != PARAM_FLAG)
        fputs(param->type == PARAM_PATH ? " -r" : " -x", stdout);
    if (*offer.words)
        printf(" -a '%s'", offer.words + 1);
    fputs(" -d \"", stdout);
    print_quoted(param->help, "");
    puts("\"");
}

static void fish_command(const struct command *command)
{
    printf("complete -c imgpre -n __imgpre_step_is -f -a %s -d \"", command->name);
    print_quoted(command->manual.summary, "");
    puts("\"");
    for_each_option(command, fish_option);
}

void print_fish_completion(void)
{
    puts("function __imgpre_step_is\n"
         "    set -l step\n"
         "    for word in (commandline -opc)[2..]\n"
         "        if test \"$word\" = +\n"
         "            set step\n"
         "        else if test -z \"$step\"\n"
         "            set step $word\n"
         "        end\n"
         "    end\n"
         "    test \"$step\" = \"$argv\"\n"
         "end");
    for_each_command(fish_command);
    fputs("complete -c imgpre -n __imgpre_step_is -f -a help\n"
          "complete -c imgpre -n '__imgpre_step_is help' -f -a '",
          stdout);
    print_help_topics();
    puts("'");
}
