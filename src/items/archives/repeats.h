/*
 * Members of one name, as `tar -u` makes. Extracting keeps the last, and so do we, unless that has
 * a label of its own: then both are samples of a shard, as WebDataset would read them.
 */
#ifndef ITEMS_ARCHIVES_REPEATS_H
#define ITEMS_ARCHIVES_REPEATS_H

#include "base/name_set.h"
#include "items/archives/member.h"
#include "items/observer.h"

/* A zeroed one is ready. */
struct repeats {
    bool is_stream; /* which can take nothing back, and must stay small */

    size_t count, replaced; /* members whose name came before, and those of them that replace */
    char example[256];

    uint64_t volume;
    struct name_set names;
    size_t number;        /* of the name last noted */
    struct buffer latest; /* for each name, its last member */
    struct buffer pairs;
};

/* Takes each member's name in the archive. Tars that `cat` has joined are separate volumes. */
enum imgpre_status repeats_note(struct repeats *repeats, uint64_t volume, const char *name,
                                struct imgpre_error *error);

/* For a list: `member`, which must not move, is the one last noted. */
enum imgpre_status repeats_keep(struct repeats *repeats, struct member *member,
                                struct imgpre_error *error);

/* Once all labels are known: marks the kept members that are replaced. */
void repeats_settle(struct repeats *repeats);

void repeats_warn(const struct repeats *repeats, const char *title,
                  const struct observer *observer);
void repeats_free(struct repeats *repeats);

#endif
