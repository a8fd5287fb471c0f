#include "items/archives/repeats.h"

#include <stdio.h>
#include <string.h>

enum { MOST_STREAMED_NAMES = 1 << 17 };

struct pair {
    struct member *earlier, *later;
};

enum imgpre_status repeats_note(struct repeats *repeats, uint64_t volume, const char *name,
                                struct imgpre_error *error)
{
    if (volume != repeats->volume ||
        (repeats->is_stream && repeats->names.count == MOST_STREAMED_NAMES)) {
        name_set_free(&repeats->names);
        buffer_clear(&repeats->latest);
        repeats->volume = volume;
    }

    size_t known = repeats->names.count;

    TRY(name_set_add(&repeats->names, name, strlen(name), &repeats->number, error));
    if (repeats->number < known && repeats->count++ == 0)
        snprintf(repeats->example, sizeof repeats->example, "%s", name);
    return IMGPRE_OK;
}

enum imgpre_status repeats_keep(struct repeats *repeats, struct member *member,
                                struct imgpre_error *error)
{
    struct member **latest = repeats->latest.data;

    if (repeats->number == repeats->latest.size / sizeof(struct member *)) {
        buffer_add(&repeats->latest, (const void *)&member, sizeof(struct member *));
        return buffer_status(&repeats->latest, error);
    }

    const struct pair pair = { latest[repeats->number], member };

    latest[repeats->number] = member;
    buffer_add(&repeats->pairs, &pair, sizeof pair);
    return buffer_status(&repeats->pairs, error);
}

void repeats_settle(struct repeats *repeats)
{
    const struct pair *pairs = repeats->pairs.data;

    for (size_t i = 0; i < repeats->pairs.size / sizeof *pairs; i++) {
        if (label_exists(&pairs[i].later->label))
            continue;
        pairs[i].later->label = pairs[i].earlier->label;
        pairs[i].earlier->is_replaced = true;
        repeats->replaced++;
    }
}

void repeats_warn(const struct repeats *repeats, const char *title, const struct observer *observer)
{
    const char *outcome = "the last of a name is taken, as extracting would";

    if (repeats->count == 0)
        return;
    if (repeats->is_stream)
        outcome = "a stream gives them all; name the archive as a file to take only the last";
    else if (repeats->replaced < repeats->count)
        outcome = "those with a label of their own are samples of their own";
    observer_warn(observer, title,
                  "%zu of its members, such as %s, ha%s the name of an earlier one; %s",
                  repeats->count, repeats->example, repeats->count == 1 ? "s" : "ve", outcome);
}

void repeats_free(struct repeats *repeats)
{
    name_set_free(&repeats->names);
    buffer_free(&repeats->latest);
    buffer_free(&repeats->pairs);
}
