/* KEY.json, the member of a shard that says what its image is. Keys are only ever added. */
#ifndef ITEMS_ARCHIVES_SHARD_NOTE_H
#define ITEMS_ARCHIVES_SHARD_NOTE_H

#include "items/labels/label.h"

struct shard_note {
    const char *name;
    struct label label;
    uint64_t recipe; /* a hash of how the shard was made */
};

void shard_note_format(struct buffer *out, const struct shard_note *note);

/* The texts live in `arena`. note->name is NULL if this is someone else's JSON. */
enum imgpre_status shard_note_parse(struct shard_note *note, const char *text, struct arena *arena,
                                    struct imgpre_error *error);

/* Reads the text of KEY.cls. False, with *id as it was, unless that is one integer. */
bool shard_parse_class(const char *text, int64_t *id);

#endif
