#include "items/observer.h"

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
