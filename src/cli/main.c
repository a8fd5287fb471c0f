#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/changed_files.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/signals.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_ITEMS_LEFT_OUT };

enum { RUN_DESCRIPTORS = 32, THREAD_DESCRIPTORS = 5 };

static void prepare_process(void)
{
    static char message_buffer[BUFSIZ];
    struct rlimit files;

    /* If a standard stream is closed, an output must not get its number, and the messages. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    /* Each message is one write, so those of processes that share a log do not mix. */
    setvbuf(stderr, message_buffer, _IOFBF, sizeof message_buffer);
    /* Each thread holds a few files open. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    signals_watch();
}

/* A file that cannot be opened for want of a descriptor would pass for a bad one. */
static int fit_threads_to_descriptors(int threads)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0 ||
        files.rlim_cur >= RUN_DESCRIPTORS + (rlim_t)threads * THREAD_DESCRIPTORS)
        return threads;
    return max_int(((int)files.rlim_cur - RUN_DESCRIPTORS) / THREAD_DESCRIPTORS, 1);
}

/* A bare convert is only there to change the format. */
static void warn_of_idle_chain(const struct invocation *invocation)
{
    const struct imgpre_chain *chain = invocation->chain;
    const struct observer *observer = &invocation->report.observer;

    if (!chain->options.plan.mask || !chain->steps ||
        strcmp(buffer_text(&chain->recipe), "convert --mask") == 0)
        return;
    for (const struct step *step = chain->steps; step; step = step->next) {
        if (step->type->geometric)
            return;
    }
    observer->warn(observer->context, NULL,
                   "--mask skips every step of this chain, so the labels stay as they are; without "
                   "it, the steps run on the pixels");
}

static enum imgpre_status run(struct invocation *invocation, const char *const *words)
{
    struct options *options = &invocation->options;

    TRY(invocation_parse(invocation, words));
    if (options->help)
        return print_help(invocation->help_topic, &invocation->error);
    if (options->version) {
        print_version(invocation->chain->cpu);
        return IMGPRE_OK;
    }

    options->batch.jobs = fit_threads_to_descriptors(options->batch.jobs);
    report_start(&invocation->report, options->quiet, options->verbose);
    invocation->batch = (struct batch){ .options = &options->batch,
                                        .chain = invocation->chain,
                                        .observer = &invocation->report.observer };
    invocation->runner.batch = &invocation->batch;
    if (options->verbose && invocation->command->kind != COMMAND_ALONE)
        say("%s; %d thread%s, %s", buffer_text(&invocation->chain->recipe), options->batch.jobs,
            options->batch.jobs == 1 ? "" : "s", cpu_name(invocation->chain->cpu));
    if (invocation->chain->warning)
        invocation->report.observer.warn(invocation->report.observer.context, NULL,
                                         invocation->chain->warning);
    warn_of_idle_chain(invocation);
    return options->preview ? run_preview(invocation) : invocation->command->run(invocation);
}

static enum exit_status conclude(struct invocation *invocation, enum imgpre_status status)
{
    const struct tally *tally = &invocation->batch.tally;
    bool has_begun = tally_ended(tally) > 0;

    report_clear(&invocation->report);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == IMGPRE_OK)
        status = fail_errno(&invocation->error, errno, "standard output");
    if (status != IMGPRE_OK && invocation->error.message[0])
        say_in_style(STYLE_RED, "%s", invocation->error.message);
    changed_files_tell();
    if (has_begun || (status == IMGPRE_OK && invocation->batch.selection.order &&
                      !invocation->options.batch.dry_run))
        report_tally(&invocation->report, tally);

    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_ARGUMENT && !has_begun ? EXIT_USAGE : EXIT_FAILED;
    return tally->failed || invocation->found_problems ? EXIT_ITEMS_LEFT_OUT : EXIT_DONE;
}

int main(int argc, char **argv)
{
    struct invocation invocation = { 0 };

    prepare_process();

    const char *const *words = (const char *const *)argv + (argc > 0);
    enum exit_status exit_status = conclude(&invocation, run(&invocation, words));

    runner_close(&invocation.runner);
    batch_close(&invocation.batch);
    chain_free(invocation.chain);
    return (int)exit_status;
}
