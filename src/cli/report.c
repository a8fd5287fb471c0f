#include "cli/report.h"

#include <string.h>
#include <time.h>

#include "batch/task.h"
#include "cli/changed_files.h"

#define REDRAW_SECONDS 0.1

enum { WIDEST_BAR = 40, NARROWEST_BAR = 5 };

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct duration_text {
    char text[48];
};

static struct duration_text format_duration(double seconds)
{
    struct duration_text result;
    long whole = (long)seconds;

    if (seconds < 60)
        snprintf(result.text, sizeof result.text, "%.*f s", seconds < 10 ? 1 : 0, seconds);
    else if (seconds < 3600)
        snprintf(result.text, sizeof result.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        snprintf(result.text, sizeof result.text, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return result;
}

void report_clear(struct report *report)
{
    if (report->bar_is_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    report->bar_is_shown = false;
}

static void describe_progress(char *text, size_t size, const struct tally *tally, double elapsed)
{
    size_t ended = tally_ended(tally);
    /* Skipped items cost next to nothing, and would promise too much. */
    double rate = (double)(tally->done + tally->failed) / elapsed;
    int decimals = rate < 10 ? 1 : 0;

    if (tally->total == SIZE_MAX)
        snprintf(text, size, "%zu  %.*f/s", ended, decimals, rate);
    else if (rate == 0)
        snprintf(text, size, "%zu/%zu", ended, tally->total);
    else
        snprintf(text, size, "%zu/%zu  %.*f/s  %s left", ended, tally->total, decimals, rate,
                 format_duration((double)(tally->total - ended) / rate).text);
}

static void draw_bar(struct report *report, const struct tally *tally, double elapsed)
{
    size_t ended = tally_ended(tally);
    int room = terminal_width(stderr) - 1; /* writing the last column would wrap the line */
    char text[160];

    describe_progress(text, sizeof text, tally, elapsed);

    int cells = min_int(room - (int)strlen(text) - (int)strlen("[] "), WIDEST_BAR);

    fputc('\r', stderr);
    if (cells >= NARROWEST_BAR && tally->total != SIZE_MAX) {
        int filled = (int)((double)cells * (double)ended / (double)tally->total);

        fputc('[', stderr);
        for (int cell = 0; cell < cells; cell++)
            fputc(cell < filled ? '#' : '-', stderr);
        fputs("] ", stderr);
    }
    fprintf(stderr, "%.*s\033[K", room, text);
    fflush(stderr);
    report->bar_is_shown = true;
}

static void warn(void *context, const char *subject, const char *text)
{
    struct report *report = context;

    if (report->quiet)
        return;
    report_clear(report);
    say_in_style(STYLE_YELLOW, "%s%swarning: %s", subject ? subject : "", subject ? ": " : "",
                 text);
}

static void finished(void *context, const struct task *task, const struct tally *tally)
{
    struct report *report = context;
    const char *name = task->item.name;

    if (task->status != IMGPRE_OK && !task->is_passed_over && !report->omits_failures) {
        report_clear(report);
        say_in_style(STYLE_RED, "%s: %s", name, task->error.message);
    }
    if (task->status == IMGPRE_OK && task->warning[0] && !report->omits_failures)
        warn(report, name, task->warning);
    if (task->is_passed_over && report->verbose) {
        report_clear(report);
        say("%s: passed over by %s", name, task->error.message);
    }
    if (task->status == IMGPRE_OK && report->verbose) {
        report_clear(report);
        say("%s: %s", name, task->skipped ? "skipped" : "done");
    }

    if (!report->is_live || report->omits_tally)
        return;

    double time = now();

    if (!report->bar_is_shown || time - report->last_drawn >= REDRAW_SECONDS) {
        draw_bar(report, tally, time - report->started);
        report->last_drawn = time;
    }
}

static void planned(void *context, const char *input, const char *output)
{
    (void)context;
    print_escaped(stdout, input);
    fputs(" -> ", stdout);
    print_escaped(stdout, output);
    fputc('\n', stdout);
}

static void changing(void *context, const char *record)
{
    (void)context;
    changed_files_watch(record);
}

void report_start(struct report *report, bool quiet, bool verbose)
{
    *report = (struct report){ .observer = { report, warn, finished, planned, changing },
                               .quiet = quiet,
                               .verbose = verbose,
                               .is_live = !quiet && terminal_is_live(stderr),
                               .started = now() };
}

void report_tally(struct report *report, const struct tally *tally)
{
    char passed_over[48] = "";

    report_clear(report);
    if (report->omits_tally || (report->quiet && tally->failed == 0))
        return;
    if (tally->passed_over)
        snprintf(passed_over, sizeof passed_over, "%zu passed over, ", tally->passed_over);
    say("%zu done, %zu skipped, %s%zu failed in %s", tally->done, tally->skipped, passed_over,
        tally->failed, format_duration(now() - report->started).text);
}
