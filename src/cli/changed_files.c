#include "cli/changed_files.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/signals.h"
#include "cli/terminal.h"
#include "jobs/write/in_place.h"

/* Global, because a signal ends the whole process. */
static char record_path[PATH_MAX];

void changed_files_watch(const char *record)
{
    snprintf(record_path, sizeof record_path, "%s", record);
    signals_say_last(changed_files_tell);
}

static void tell_file(void *context, const char *path)
{
    size_t *count = context;

    say("changed %s", path);
    ++*count;
}

void changed_files_tell(void)
{
    size_t count = 0;

    if (!*record_path || in_place_list(record_path, tell_file, &count, NULL) != IMGPRE_OK)
        return;
    if (count == 0)
        unlink(record_path);
    else
        say("%zu file%s changed in place; the same command does the rest, and skips what %s lists",
            count, count == 1 ? " was" : "s were", record_path);
}
