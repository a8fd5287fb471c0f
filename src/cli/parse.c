/* From the words of the command line to an invocation. */
#include <string.h>

#include "base/path.h"
#include "base/thread_count.h"
#include "cli/command.h"
#include "cli/commands/tensor_command.h"
#include "cli/slips.h"
#include "items/option_tables.h"

bool invocation_has(const struct invocation *invocation, const char *name)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        if (param_given(&invocation->groups[group], name))
            return true;
    }
    return false;
}

enum imgpre_status invocation_refuse_beside(struct invocation *invocation, const char *option,
                                            const char *const *others)
{
    for (; *others && invocation_has(invocation, option); others++) {
        if (invocation_has(invocation, *others))
            return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                        "--%s and --%s exclude each other; keep one", option, *others);
    }
    return IMGPRE_OK;
}

static enum imgpre_status begin_command(struct invocation *invocation,
                                        const struct command *command)
{
    struct imgpre_chain *chain = invocation->chain;

    if (command->kind == COMMAND_ALONE && chain->steps)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%s stands alone; it cannot follow '+'", command->name);
    invocation->command = command;
    invocation->args = arena_zalloc(&chain->arena, 1, command->args_size);
    if (!invocation->args)
        return fail_memory(&invocation->error);
    return param_set_init(&invocation->own, command->params, invocation->args, &chain->arena,
                          &invocation->error);
}

/* Gives the options of the step or command of this name. */
static enum imgpre_status begin_step(struct invocation *invocation, const char *name,
                                     struct param_set **options)
{
    const struct command *command = command_find(name);

    if (invocation->command != &command_steps)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%s ends a chain; '%.60s' cannot follow", invocation->command->name, name);
    TRY(chain_add(invocation->chain, name, options, &invocation->error));
    if (*options) {
        /* tensorize is both: the chain keeps its options, and its command writes the files. */
        invocation->command = command ? command : &command_steps;
        return IMGPRE_OK;
    }
    *options = &invocation->own;
    return command ? begin_command(invocation, command) : refuse_command(name, &invocation->error);
}

static enum imgpre_status scan_steps(struct invocation *invocation, struct scanner *scanner)
{
    for (bool more = true; more && !invocation->options.help;) {
        const char *name;
        struct param_set *options;

        TRY(scan_name(scanner, &name));
        if (!name && (invocation->options.help || invocation->options.version))
            return IMGPRE_OK;
        if (!name)
            return fail(scanner->error, IMGPRE_ERR_ARGUMENT,
                        "a command is missing; 'imgpre --help' lists them");
        if (strcmp(name, "help") == 0 && !invocation->help_topic) {
            invocation->options.help = true;
            invocation->help_topic = *scanner->words;
            return IMGPRE_OK;
        }
        invocation->help_topic = name;
        if (invocation->options.help)
            return IMGPRE_OK;
        TRY(begin_step(invocation, name, &options));

        enum imgpre_status status = scan_step(scanner, options, &more);

        if (status != IMGPRE_OK && !invocation->options.help) {
            error_prefix(scanner->error, "%s", name);
            return status;
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status scan_words(struct invocation *invocation, const char *const *words)
{
    struct imgpre_chain *chain = invocation->chain;
    struct param_set *common[GROUP_COUNT + 1] = { 0 };
    struct scanner scanner = { .words = words,
                               .common = common,
                               .check_operand = refuse_stray_word,
                               .arena = &chain->arena,
                               .error = &invocation->error };
    size_t count = 0;

    while (words[count])
        count++;
    scanner.operands = arena_alloc(&chain->arena, count, sizeof *scanner.operands);
    if (!scanner.operands)
        return fail_memory(scanner.error);

    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        common[group] = group == GROUP_PIXELS ? &chain->option_set : &invocation->groups[group];
        if (group != GROUP_PIXELS)
            TRY(param_set_init(common[group], option_tables[group].params, &invocation->options,
                               &chain->arena, scanner.error));
    }
    TRY(scan_steps(invocation, &scanner));
    invocation->groups[GROUP_PIXELS] = chain->option_set;
    invocation->options.batch.inputs = scanner.operands;
    invocation->options.batch.input_count = scanner.operand_count;
    return IMGPRE_OK;
}

static enum imgpre_status check_groups(struct invocation *invocation)
{
    const struct command *command = invocation->command;

    for (enum option_group group = 0; group < GROUP_GENERAL; group++) {
        for (const struct param *param = option_tables[group].params; param->name; param++) {
            if ((command->groups & TAKES(group)) || !invocation_has(invocation, param->name))
                continue;
            if (group == GROUP_LABELS && command->kind == COMMAND_STEPS)
                return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                            "--%s does not apply to images alone; end the chain in tensorize or "
                            "pack, or give boxes with --annotations",
                            param->name);
            return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                        "--%s does not apply to %s; see 'imgpre %s --help'", param->name,
                        command->name, invocation->help_topic);
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status settle_options(struct invocation *invocation)
{
    struct options *options = &invocation->options;
    struct batch_options *batch = &options->batch;
    const char *launcher = NULL;

    TRY(check_label_options(&invocation->groups[GROUP_LABELS], &invocation->error));
    if (batch->manifest && strcmp(batch->manifest, batch->output ? batch->output : "-") == 0 &&
        !batch->in_place)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--manifest and the output would go to the same place; name another file");
    if (batch->annotations.output &&
        strcmp(batch->annotations.output, batch->output ? batch->output : "-") == 0 &&
        !path_ends_with(batch->annotations.output, "/"))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--annotations-out and the output would go to the same place; name another");
    if (param_repeated(&invocation->groups[GROUP_OUTPUT], "output") && !options->quiet)
        say_in_style(STYLE_YELLOW,
                     "warning: -o is given more than once; only the last, %s, is written",
                     batch->output);
    if (batch->jobs == 0)
        batch->jobs = default_jobs();
    if (batch->part_text)
        TRY(part_parse(batch->part_text, &batch->part, &launcher, &invocation->error));
    if (launcher && !options->quiet)
        say("part %d/%d, from %s", batch->part.index, batch->part.count, launcher);
    return IMGPRE_OK;
}

static enum mask_use choose_mask_use(const struct invocation *invocation)
{
    if (invocation->chain->options.plan.mask)
        return MASKS_ARE_ITEMS;
    if (!(invocation->command->groups & TAKES(GROUP_MASKS)))
        return MASKS_IGNORED;
    return invocation->options.preview ? MASKS_OPENED : MASKS_WRITTEN;
}

static enum imgpre_status settle_companions(struct invocation *invocation)
{
    static const char *const of_masks[] = { "masks", "masks-out", "mask-map", "mask-dtype", NULL };
    struct companion_options *companions = &invocation->options.batch.companions;
    struct imgpre_chain *chain = invocation->chain;

    TRY(invocation_refuse_beside(invocation, "mask", of_masks));
    if (invocation_has(invocation, "mask-dtype") && !chain->ending)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--mask-dtype is for tensorize; a mask's PNG keeps the depth that it needs");
    if (companions->masks && companions->masks_out &&
        is_same_place(companions->masks, companions->masks_out))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--masks-out would replace the files of --masks; name another folder");

    companions->carries_files = invocation->command->groups & TAKES(GROUP_COMPANIONS);
    companions->mask_use = choose_mask_use(invocation);
    companions->mask_option = param_first_given(&invocation->groups[GROUP_MASKS], of_masks);
    chain->may_have_masks = companions->mask_use >= MASKS_OPENED;
    if (!companions->mask_option && invocation_has(invocation, "mask-fill"))
        companions->mask_option = "mask-fill";
    return IMGPRE_OK;
}

static enum imgpre_status settle_chain(struct invocation *invocation)
{
    const struct batch_options *options = &invocation->options.batch;

    if (invocation->command->kind == COMMAND_ALONE && invocation_has(invocation, "copies"))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--copies is for a chain of steps, not for %s", invocation->command->name);
    TRY(chain_settle(invocation->chain, &invocation->error));
    return chain_note_seed(invocation->chain, options->seed, options->epoch, &invocation->error);
}

enum imgpre_status invocation_parse(struct invocation *invocation, const char *const *words)
{
    invocation->command = &command_steps;
    TRY(chain_new(&invocation->chain, &invocation->error));
    TRY(scan_words(invocation, words));
    if (invocation->options.help || invocation->options.version)
        return IMGPRE_OK;
    TRY(check_groups(invocation));
    TRY(refuse_output_as_input(invocation));
    TRY(settle_options(invocation));
    TRY(settle_companions(invocation));
    TRY(settle_chain(invocation));
    if (!resizes_tensor(invocation))
        return IMGPRE_OK;
    invocation->command = &command_resize_tensor;
    return check_groups(invocation);
}
