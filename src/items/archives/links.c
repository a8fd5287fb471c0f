#include "items/archives/links.h"

#include "items/names.h"

enum { MOST_HOPS = 8, MOST_HELD_BYTES = 256 << 20 };

#define NOWHERE SIZE_MAX

/* A link whose target is one of links->names. */
struct reference {
    size_t name; /* NOWHERE if it is no link */
    bool is_hard;
    uint64_t turn, volume;
};

struct linked_member {
    struct member *member;
    struct reference reference;
};

/* An entry that has a wanted name. `tar -u` makes several of one name. */
struct link_target {
    size_t earlier; /* the one before it with that name */
    struct reference self;
    struct member place;
};

static const struct link_target *target_at(const struct member_links *links, size_t number)
{
    return number == NOWHERE ? NULL : (const struct link_target *)links->targets.data + number;
}

static size_t *latest_of(const struct member_links *links, size_t name)
{
    return (size_t *)links->latest.data + name;
}

/* Spells a path in its shortest way; one that leaves the archive becomes empty. */
static enum imgpre_status spell(struct buffer *out, const char *path, struct imgpre_error *error)
{
    buffer_clear(out);
    if (!name_inside_folder(out, path))
        buffer_truncate(out, 0);
    return buffer_status(out, error);
}

static enum imgpre_status refer(struct member_links *links, const struct link *link,
                                struct reference *reference, struct imgpre_error *error)
{
    const size_t none = NOWHERE;
    size_t known = links->names.count;

    *reference = (struct reference){ NOWHERE, link->is_hard, link->turn, link->volume };
    if (!link->target)
        return IMGPRE_OK;
    TRY(spell(&links->scratch, link->target, error));
    TRY(name_set_add(&links->names, buffer_text(&links->scratch), links->scratch.size,
                     &reference->name, error));
    if (reference->name == known)
        buffer_add(&links->latest, &none, sizeof none);
    return buffer_status(&links->latest, error);
}

enum imgpre_status member_links_add(struct member_links *links, struct member *member,
                                    const struct link *link, struct imgpre_error *error)
{
    struct linked_member linked = { .member = member };

    TRY(refer(links, link, &linked.reference, error));
    buffer_add(&links->links, &linked, sizeof linked);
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
    const struct link link = link_of(reader, entry);
    struct link_target found = { .place = { .access = MEMBER_IN_PLACE,
                                            .offset = entry->offset,
                                            .size = entry->size,
                                            .modified = entry->modified } };
    size_t name;

    TRY(spell(&links->scratch, entry->name, error));
    if (links->scratch.size == 0 ||
        !name_set_find(&links->names, buffer_text(&links->scratch), links->scratch.size, &name) ||
        name < links->searched || name >= links->searching)
        return IMGPRE_OK;

    TRY(refer(links, &link, &found.self, error));
    if (!entry->target && !entry->has_offset)
        TRY(hold(links, reader, &found.place, arena, error));
    found.earlier = *latest_of(links, name);
    *latest_of(links, name) = links->targets.size / sizeof found;
    buffer_add(&links->targets, &found, sizeof found);
    return buffer_status(&links->targets, error);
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

/* As extracting would have it: a hard link takes what is there by then, a symbolic one the last. */
static bool comes_too_late(const struct link_target *target, const struct reference *link)
{
    return link->is_hard ? target->self.turn >= link->turn : target->self.volume > link->volume;
}

static const struct link_target *resolve(const struct member_links *links,
                                         const struct reference *link)
{
    const struct link_target *target = target_at(links, *latest_of(links, link->name));

    while (target && target->earlier != NOWHERE && comes_too_late(target, link))
        target = target_at(links, target->earlier);
    return target;
}

static void settle(const struct member_links *links, const struct linked_member *linked)
{
    const struct link_target *target = resolve(links, &linked->reference);
    struct member *member = linked->member;

    for (int hop = 0; hop < MOST_HOPS && target && target->self.name != NOWHERE; hop++)
        target = resolve(links, &target->self);
    if (!target || target->self.name != NOWHERE)
        return;
    member->access = target->place.access;
    member->offset = target->place.offset;
    member->size = target->place.size;
    member->modified = target->place.modified;
    member->bytes = target->place.bytes;
    member->problem = target->place.problem;
}

enum imgpre_status member_links_follow(struct member_links *links, const char *archive,
                                       struct arena *arena, struct imgpre_error *error)
{
    const struct linked_member *linked = links->links.data;

    for (int hop = 0; hop < MOST_HOPS && links->searched < links->names.count; hop++) {
        links->searching = links->names.count;
        TRY(search(links, archive, arena, error));
        links->searched = links->searching;
    }
    for (size_t i = 0; i < links->links.size / sizeof *linked; i++)
        settle(links, &linked[i]);
    return IMGPRE_OK;
}

void member_links_free(struct member_links *links)
{
    buffer_free(&links->links);
    name_set_free(&links->names);
    buffer_free(&links->latest);
    buffer_free(&links->targets);
    buffer_free(&links->scratch);
}
