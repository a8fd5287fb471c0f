#include "items/observer.h"

void observer_warn(const struct observer *observer, const char *subject, const char *format, ...)
{
    struct imgpre_error warning;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&warning, format, arguments);
    va_end(arguments);
    observer->warn(observer->context, subject, warning.message);
}

static void ignore_warning(void *context, const char *subject, const char *text)
{
    (void)context;
    (void)subject;
    (void)text;
}

static void ignore_item(void *context, const struct task *task, const struct tally *tally)
{
    (void)context;
    (void)task;
    (void)tally;
}

const struct observer silent_observer = { .warn = ignore_warning, .finished = ignore_item };
