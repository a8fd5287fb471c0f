#include "items/archives/links.h"

#include "items/names.h"

enum { MOST_HOPS = 8, MOST_HELD_BYTES = 256 << 20 };

#define NOWHERE SIZE_MAX

struct link {
    struct member *member;
    size_t target;
};

struct link_target {
    bool is_found;
    size_t next; /* its own target, if it is a link too */
    struct member place;
};

static struct link_target *target_at(const struct member_links *links, size_t number)
{
    return (struct link_target *)links->targets.data + number;
}

/* Spells a path in its shortest way; one that leaves the archive becomes empty. */
static enum imgpre_status spell(struct buffer *out, const char *path, struct imgpre_error *error)
{
    buffer_clear(out);
    if (!name_inside_folder(out, path))
        buffer_truncate(out, 0);
    return buffer_status(out, error);
}

static enum imgpre_status want(struct member_links *links, const char *path, size_t *number,
                               struct imgpre_error *error)
{
    const struct link_target fresh = { .next = NOWHERE };
    size_t known = links->names.count;

    TRY(spell(&links->scratch, path, error));
    TRY(name_set_add(&links->names, buffer_text(&links->scratch), links->scratch.size, number,
                     error));
    if (*number == known)
        buffer_add(&links->targets, &fresh, sizeof fresh);
    return buffer_status(&links->targets, error);
}

enum imgpre_status member_links_add(struct member_links *links, struct member *member,
                                    const char *target, struct imgpre_error *error)
{
    struct link link = { .member = member };

    TRY(want(links, target, &link.target, error));
    buffer_add(&links->links, &link, sizeof link);
    return buffer_status(&links->links, error);
}

static enum imgpre_status hold(struct member_links *links, struct tar_reader *reader,
                               struct member *place, struct arena *arena,
                               struct imgpre_error *error)
{
    place->access = MEMBER_LOST;
    place->problem = "it is a link, past the 256 MB of linked files that a compressed tar may "
                     "have; decompress the archive first";
    if (place->size > MOST_HELD_BYTES - links->held_bytes)
        return IMGPRE_OK;

    enum imgpre_status status = tar_read(reader, &links->scratch, error);

    place->problem = "it is a link to a file that is damaged";
    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
    links->held_bytes += links->scratch.size;
    place->access = MEMBER_HELD;
    place->bytes = arena_text(arena, buffer_text(&links->scratch), links->scratch.size);
    return place->bytes ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status visit(struct member_links *links, struct tar_reader *reader,
                                const struct entry *entry, struct arena *arena,
                                struct imgpre_error *error)
{
    struct link_target found = {
        .is_found = true,
        .next = NOWHERE,
        .place = { .access = MEMBER_IN_PLACE, .offset = entry->offset, .size = entry->size },
    };
    size_t number;

    TRY(spell(&links->scratch, entry->name, error));
    if (links->scratch.size == 0 ||
        !name_set_find(&links->names, buffer_text(&links->scratch), links->scratch.size, &number) ||
        target_at(links, number)->is_found)
        return IMGPRE_OK;

    if (entry->target)
        TRY(want(links, entry->target, &found.next, error));
    else if (!entry->has_offset)
        TRY(hold(links, reader, &found.place, arena, error));
    *target_at(links, number) = found;
    return IMGPRE_OK;
}

/* Damage was heard of when the archive was listed. */
static enum imgpre_status search(struct member_links *links, const char *archive,
                                 struct arena *arena, struct imgpre_error *error)
{
    struct tar_reader reader = { 0 };
    enum imgpre_status status = tar_open_file(&reader, archive, error);

    while (status != IMGPRE_ERR_MEMORY) {
        struct entry entry;

        status = tar_next(&reader, &entry, error);
        if (status == IMGPRE_OK && entry.type == ENTRY_END)
            break;
        if (status == IMGPRE_OK)
            status = visit(links, &reader, &entry, arena, error);
    }
    tar_close(&reader);
    return status;
}

static void settle(const struct member_links *links, const struct link *link)
{
    const struct link_target *target = target_at(links, link->target);
    struct member *member = link->member;

    for (int hop = 0; hop < MOST_HOPS && target->next != NOWHERE; hop++)
        target = target_at(links, target->next);
    if (!target->is_found || target->next != NOWHERE)
        return;
    member->access = target->place.access;
    member->offset = target->place.offset;
    member->size = target->place.size;
    member->bytes = target->place.bytes;
    member->problem = target->place.problem;
}

enum imgpre_status member_links_follow(struct member_links *links, const char *archive,
                                       struct arena *arena, struct imgpre_error *error)
{
    size_t searched = 0;

    for (int hop = 0; hop < MOST_HOPS && searched < links->names.count; hop++) {
        searched = links->names.count;
        TRY(search(links, archive, arena, error));
    }
    for (size_t i = 0; i < links->links.size / sizeof(struct link); i++)
        settle(links, (const struct link *)links->links.data + i);
    return IMGPRE_OK;
}

void member_links_free(struct member_links *links)
{
    buffer_free(&links->links);
    name_set_free(&links->names);
    buffer_free(&links->targets);
    buffer_free(&links->scratch);
}
