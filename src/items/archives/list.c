#include "items/archives/list.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "codecs/image_format.h"
#include "io/file_id.h"
#include "items/archives/pairing.h"

struct lister {
    struct item_list *list;
    const struct archive_input *input;
    struct member_scan scan;
    struct member_links links;
    struct pairing pairing;
    struct buffer name, bytes;
};

enum archive_kind archive_kind_at(const char *path)
{
    uint8_t head[TAR_BLOCK];
    int fd = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return KIND_OTHER;

    ssize_t size = pread(fd, head, sizeof head, 0);

    close(fd);

    const struct span start = { head, size > 0 ? (size_t)size : 0 };
    enum archive_kind kind = archive_kind_of(start);

    /* An image may carry a zip too, and is an image still. */
    return kind == KIND_OTHER && !image_format_of(start) && ends_as_zip(path) ? KIND_ZIP : kind;
}

size_t archive_path_length(const char *path)
{
    char start[PATH_MAX];

    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(start, sizeof start, "%.*s", (int)(slash - path), path);
        if (archive_kind_by_name(start, NULL) != KIND_OTHER && is_regular_file(start))
            return (size_t)(slash - path);
    }
    return 0;
}

/* Makes the member's texts last. There are few different ones. */
static enum imgpre_status keep_text(struct item_list *list, const char **text,
                                    struct imgpre_error *error)
{
    size_t number;

    if (!*text)
        return IMGPRE_OK;
    TRY(name_set_add(&list->phrases, *text, strlen(*text), &number, error));
    *text = name_set_at(&list->phrases, number);
    return IMGPRE_OK;
}

static enum imgpre_status add_item(struct lister *lister, struct member *member,
                                   struct imgpre_error *error)
{
    struct item_list *list = lister->list;
    struct member_scan *scan = &lister->scan;

    buffer_clear(&lister->name);
    if (!member->is_damage)
        buffer_add_text(&lister->name, lister->input->name_prefix);
    buffer_add_text(&lister->name, scan->name);
    TRY(buffer_status(&lister->name, error));
    TRY(item_list_add(list, buffer_text(&lister->name), NULL, error));

    item_list_at(list, list->count - 1)->member = scan->last = member;
    if (member->access == MEMBER_IN_TURN)
        list->compressed = member->archive;
    return member->is_damage ? IMGPRE_OK : repeats_keep(&scan->repeats, member, error);
}

/* A member that cannot be read now stays in its turn, and fails then. */
static void shelve(struct lister *lister, struct member *member)
{
    struct shelf *shelf = &lister->list->shelf;

    member->shelf_offset = shelf->size;
    if (shelf_has_room(shelf, member->size) &&
        member_scan_read(&lister->scan, &lister->bytes, NULL) == IMGPRE_OK &&
        shelf_add(shelf, &lister->bytes))
        member->shelf = shelf;
}

static enum imgpre_status add_member(struct lister *lister, struct imgpre_error *error)
{
    struct item_list *list = lister->list;
    struct member_scan *scan = &lister->scan;
    struct member *member = arena_copy(&list->members, &scan->member, sizeof *member);

    if (!member)
        return fail_memory(error);
    TRY(keep_text(list, &member->problem, error));
    TRY(keep_text(list, &member->label.class_name, error));
    if (member->label.vector)
        TRY(label_keep(&member->label, &list->members, error));
    if (member->access == MEMBER_IN_TURN && lister->input->will_be_read)
        shelve(lister, member);
    if (!scan->is_companion)
        TRY(add_item(lister, member, error));
    if (!member->is_damage)
        TRY(pairing_note(&lister->pairing, scan, member, error));
    if (scan->link.target)
        TRY(member_links_add(&lister->links, member, &scan->link, error));
    return IMGPRE_OK;
}

static void drop_replaced(struct item_list *list, size_t first)
{
    size_t kept = first;

    for (size_t i = first; i < list->count; i++) {
        if (!item_list_at(list, i)->member->is_replaced)
            *item_list_at(list, kept++) = *item_list_at(list, i);
    }
    list->count = kept;
    buffer_truncate(&list->items, kept * sizeof(struct item));
}

static enum imgpre_status note_folders(struct lister *lister, const char *path,
                                       struct imgpre_error *error)
{
    for (size_t number = 0; number < lister->scan.folders.count; number++) {
        const char *name = member_scan_folder_name(&lister->scan, number);

        if (!name)
            continue;
        buffer_clear(&lister->name);
        buffer_printf(&lister->name, "%s%s", lister->input->name_prefix, name);
        TRY(buffer_status(&lister->name, error));
        TRY(item_list_note_folder(lister->list, buffer_text(&lister->name), path, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status add_members(struct lister *lister, struct imgpre_error *error)
{
    struct item_list *list = lister->list;
    size_t first = list->count;
    const char *path = arena_text(&list->text, lister->input->path, strlen(lister->input->path));

    buffer_add(&list->archives, &path, sizeof path);
    if (!path || list->archives.failed)
        return fail_memory(error);

    member_scan_open_file(&lister->scan, path, lister->input->kind);
    TRY(member_scan_next(&lister->scan, error));
    while (lister->scan.name) {
        TRY(add_member(lister, error));
        TRY(member_scan_next(&lister->scan, error));
    }
    repeats_settle(&lister->scan.repeats);
    drop_replaced(list, first);
    if (lister->input->observer)
        member_scan_warn(&lister->scan, lister->input->observer);
    TRY(member_links_follow(&lister->links, path, &list->text, error));
    TRY(pairing_settle(&lister->pairing, &lister->scan, &list->members, error));
    list->passed_over += lister->scan.passed_over;
    return note_folders(lister, path, error);
}

static enum imgpre_status list_by_rules(struct item_list *list, const struct archive_input *input,
                                        const struct companion_rules *rules,
                                        struct imgpre_error *error)
{
    struct lister lister = { .list = list,
                             .input = input,
                             .scan = {
                                 .title = input->title, .folder = input->folder, .rules = rules } };
    enum imgpre_status status = add_members(&lister, error);

    member_scan_close(&lister.scan);
    member_links_free(&lister.links);
    pairing_free(&lister.pairing);
    buffer_free(&lister.name);
    buffer_free(&lister.bytes);
    return status;
}

enum imgpre_status list_archive(struct item_list *list, const struct archive_input *input,
                                struct imgpre_error *error)
{
    struct companion_rules rules = list->rules;
    size_t count = list->count;
    size_t passed_over = list->passed_over;

    TRY(list_by_rules(list, input, &rules, error));
    if (list->count > count || list->passed_over == passed_over || !rules.takes_packed_masks)
        return IMGPRE_OK;

    /* With no image for them to belong to, any masks are the images. */
    rules.takes_packed_masks = false;
    list->passed_over = passed_over;
    return list_by_rules(list, input, &rules, error);
}
