#include "batch/loader/notes.h"

#include <stdlib.h>
#include <string.h>

struct note {
    struct note *next;
    uint64_t batch;
    struct imgpre_event event;
    char texts[];
};

static size_t size_of(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

enum imgpre_status notes_add(struct notes *notes, uint64_t batch, struct imgpre_event event,
                             struct imgpre_error *error)
{
    size_t name_size = size_of(event.name);
    size_t message_size = size_of(event.message);
    struct note *note = malloc(sizeof *note + name_size + message_size);

    if (!note)
        return fail_memory(error);
    if (event.name)
        event.name = memcpy(note->texts, event.name, name_size);
    if (event.message)
        event.message = memcpy(note->texts + name_size, event.message, message_size);
    note->next = NULL;
    note->batch = batch;
    note->event = event;

    pthread_mutex_lock(&notes->monitor->lock);
    *(notes->first ? &notes->last->next : &notes->first) = note;
    notes->last = note;
    pthread_cond_signal(&notes->monitor->has_event);
    pthread_mutex_unlock(&notes->monitor->lock);
    return IMGPRE_OK;
}

bool notes_take(struct notes *notes, uint64_t batch, struct imgpre_event *event)
{
    if (!notes->first || notes->first->batch > batch)
        return false;
    free(notes->told);
    notes->told = notes->first;
    notes->first = notes->first->next;
    *event = notes->told->event;
    return true;
}

void notes_free(struct notes *notes)
{
    struct imgpre_event event;

    while (notes_take(notes, UINT64_MAX, &event))
        continue;
    free(notes->told);
}
