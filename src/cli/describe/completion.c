/* Shell completions. Each finds the step that the cursor is in: the word after the last "+". */
#include <string.h>

#include "cli/describe/describe.h"

typedef void option_visitor(const struct command *command, const struct param *param);

static void for_each_own_option(const struct command *command, option_visitor *visit)
{
    for (const struct param *param = command->params; param && param->name; param++)
        visit(command, param);
    for (const struct param *param = command->more_params; param && param->name; param++)
        visit(command, param);
}

/* Those that `command` takes; with NULL, all of them. */
static void for_each_common_option(const struct command *command, option_visitor *visit)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        bool is_taken = !command || group == GROUP_GENERAL || (command->groups & TAKES(group));

        for (const struct param *param = option_tables[group].params; param->name; param++) {
            if (is_taken)
                visit(command, param);
        }
    }
}

static void print_choices(const struct param *param)
{
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        printf("%s%s", choice == param->choices ? "" : " ", *choice);
}

/* The inside of a string in double quotes, in any of the three shells. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++)
        printf("%s%c", strchr("\"\\$", *text) || strchr(special, *text) ? "\\" : "", *text);
}

static void bash_name(const struct command *command)
{
    printf(" %s", command->name);
}

static void bash_option(const struct command *command, const struct param *param)
{
    (void)command;
    printf(" --%s", param->name);
}

static void bash_options(const struct command *command)
{
    printf("    %s) options=\"", command->name);
    for_each_own_option(command, bash_option);
    for_each_common_option(command, bash_option);
    puts("\" ;;");
}

static void bash_value(const struct command *command, const struct param *param)
{
    if (!param->choices)
        return;
    printf("    %s:--%s) words=\"", command ? command->name : "*", param->name);
    print_choices(param);
    puts("\" ;;");
}

static void bash_values(const struct command *command)
{
    for_each_own_option(command, bash_value);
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
    for_each_common_option(NULL, bash_value);
    fputs("    esac\n"
          "    ((start == COMP_CWORD)) && words=\"",
          stdout);
    for_each_command(bash_name);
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
    (void)command;
    if (param->letter)
        printf("        {-%c,--%s}\"[", param->letter, param->name);
    else
        printf("        \"--%s[", param->name);
    print_quoted(param->help, "`[]");
    putchar(']');
    if (param->choices) {
        fputs(":value:(", stdout);
        print_choices(param);
        putchar(')');
    } else if (param->type != PARAM_FLAG) {
        printf(":%s:%s", param->value_name, param->type == PARAM_PATH ? "_files" : " ");
    }
    puts("\"");
}

static void zsh_options(const struct command *command)
{
    printf("%s) specs=(\n", command->name);
    for_each_own_option(command, zsh_option);
    for_each_common_option(command, zsh_option);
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
         "    specs=(");
    for_each_command(zsh_name);
    puts("    )\n"
         "    _describe command specs\n"
         "    return\n"
         "fi\n"
         "case $words[1] in");
    for_each_command(zsh_options);
    puts("esac\n"
         "_arguments -S $specs '*:file:_files'");
}

static void fish_option(const struct command *command, const struct param *param)
{
    printf("complete -c imgpre -n '__imgpre_step_is %s' -l %s", command->name, param->name);
    if (param->letter)
        printf(" -s %c", param->letter);
    if (param->type != PARAM_FLAG)
        fputs(param->type == PARAM_PATH ? " -r" : " -x", stdout);
    if (param->choices) {
        fputs(" -a '", stdout);
        print_choices(param);
        putchar('\'');
    }
    fputs(" -d \"", stdout);
    print_quoted(param->help, "");
    puts("\"");
}

static void fish_command(const struct command *command)
{
    printf("complete -c imgpre -n __imgpre_step_is -f -a %s -d \"", command->name);
    print_quoted(command->manual.summary, "");
    puts("\"");
    for_each_own_option(command, fish_option);
    for_each_common_option(command, fish_option);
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
}
