/* Links in a tar. They are rare, so it is read again for their targets rather than indexed. */
#ifndef ITEMS_ARCHIVES_LINKS_H
#define ITEMS_ARCHIVES_LINKS_H

#include "base/name_set.h"
#include "items/archives/member.h"

/* A link, and where in the tar it stands. */
struct link {
    const char *target; /* NULL if the entry is no link */
    bool is_hard;
    uint64_t turn, volume;
};

/* Of the reader's current entry. */
static inline struct link link_of(const struct tar_reader *reader, const struct entry *entry)
{
    return (struct link){ entry->target, entry->type == ENTRY_HARD_LINK, reader->turn,
                          reader->volume };
}

/* A zeroed set is empty and ready. */
struct member_links {
    struct buffer links;
    struct name_set names; /* of the targets */
    struct buffer latest;  /* for each name, its last entry among `targets` */
    struct buffer targets;
    size_t searched, searching; /* the names below these numbers */
    struct buffer scratch;
    size_t held_bytes;
};

/* Notes that `member`, which must not move, stands for the link's target. */
enum imgpre_status member_links_add(struct member_links *links, struct member *member,
                                    const struct link *link, struct imgpre_error *error);

/*
 * Points each member at its target's bytes, which are copied into `arena` if the tar is
 * compressed. A member whose target is not there stays as it is.
 */
enum imgpre_status member_links_follow(struct member_links *links, const char *archive,
                                       struct arena *arena, struct imgpre_error *error);

void member_links_free(struct member_links *links);

#endif
