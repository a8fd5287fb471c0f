#include "base/name_set.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/size.h"

enum { FEWEST_SLOTS = 64 };

const char *name_set_at(const struct name_set *set, size_t number)
{
    const char *const *names = set->names.data;

    return names[number];
}

/* The slot that holds the name, or the empty one where it belongs. */
static size_t *find_slot(const struct name_set *set, const char *name, size_t length)
{
    for (uint64_t probe = hash_bytes(0, name, length);; probe++) {
        size_t *slot = &set->slots[probe & (set->slot_count - 1)];

        if (*slot == 0)
            return slot;

        const char *held = name_set_at(set, *slot - 1);

        if (strncmp(held, name, length) == 0 && held[length] == '\0')
            return slot;
    }
}

static bool grow(struct name_set *set)
{
    size_t slot_count = max_size(2 * set->slot_count, FEWEST_SLOTS);
    size_t *slots = calloc(slot_count, sizeof *slots);

    if (!slots)
        return false;
    free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (size_t number = 0; number < set->count; number++) {
        const char *name = name_set_at(set, number);

        *find_slot(set, name, strlen(name)) = number + 1;
    }
    return true;
}

bool name_set_find(const struct name_set *set, const char *name, size_t length, size_t *number)
{
    size_t slot = set->count > 0 ? *find_slot(set, name, length) : 0;

    *number = slot - 1;
    return slot > 0;
}

enum imgpre_status name_set_add(struct name_set *set, const char *name, size_t length,
                                size_t *number, struct imgpre_error *error)
{
    if (name_set_find(set, name, length, number))
        return IMGPRE_OK;
    if (set->count >= set->slot_count / 2 && !grow(set))
        return fail_memory(error);

    const char *copy = arena_text(&set->text, name, length);

    if (!copy)
        return fail_memory(error);
    buffer_add(&set->names, &copy, sizeof copy);
    TRY(buffer_status(&set->names, error));
    *number = set->count++;
    *find_slot(set, name, length) = set->count;
    return IMGPRE_OK;
}

void name_set_free(struct name_set *set)
{
    arena_free(&set->text);
    buffer_free(&set->names);
    free(set->slots);
    *set = (struct name_set){ 0 };
}
