#include "items/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/path.h"
#include "items/folder_listing.h"
#include "items/names.h"

/* One that is being visited. Meeting it again, below itself, is a loop. */
struct folder {
    struct file_id id;
    const struct folder *parent;
    const struct folder_listing *listing;
    size_t position; /* of the entry being visited */
    struct subfolders subfolders;
};

struct walker {
    const struct walk *walk;
    struct buffer path, name;
    size_t root_length; /* of the path, with its slash */
};

static enum imgpre_status name_current(struct walker *walker)
{
    buffer_clear(&walker->name);
    buffer_add_text(&walker->name, walker->walk->name_prefix);
    buffer_add_text(&walker->name, buffer_text(&walker->path) + walker->root_length);
    return buffer_status(&walker->name, walker->walk->error);
}

static enum imgpre_status add_current(struct walker *walker)
{
    TRY(name_current(walker));
    return item_list_add(walker->walk->list, buffer_text(&walker->name), buffer_text(&walker->path),
                         walker->walk->error);
}

static enum imgpre_status note_folder(struct walker *walker)
{
    TRY(name_current(walker));
    return item_list_note_folder(walker->walk->list, buffer_text(&walker->name),
                                 buffer_text(&walker->path), walker->walk->error);
}

/* It may be a folder of images, on a disk that is not mounted, so its failure must be heard. */
static enum imgpre_status visit_unreachable(struct walker *walker, const char *name, int cause)
{
    const struct walk *walk = walker->walk;

    if (walk->takes(name))
        return add_current(walker);
    TRY(note_folder(walker));
    if (cause != ENOENT)
        return add_current(walker);
    observer_warn(walk->observer, buffer_text(&walker->path),
                  "this link leads to nothing, and is passed over");
    return IMGPRE_OK;
}

static enum imgpre_status visit_folder(struct walker *walker, struct folder *folder);

static enum imgpre_status enter_folder(struct walker *walker, struct file_id id,
                                       struct folder *parent)
{
    const struct walk *walk = walker->walk;

    for (const struct folder *above = parent; above; above = above->parent) {
        if (same_file(above->id, id)) {
            observer_warn(walk->observer, buffer_text(&walker->path),
                          "this link loops back to a folder above it, and is not followed");
            return IMGPRE_OK;
        }
    }

    struct folder folder = { .id = id, .parent = parent };

    folder.listing = subfolders_get(&parent->subfolders, parent->listing, parent->position,
                                    buffer_text(&walker->path), walk->threads);
    return folder.listing ? visit_folder(walker, &folder) : fail_memory(walk->error);
}

static bool is_shunned(const struct walk *walk, struct file_id id)
{
    for (int i = 0; i < MOST_SHUNNED; i++) {
        if (same_file(id, walk->shunned[i]))
            return true;
    }
    return false;
}

static enum imgpre_status visit_entry(struct walker *walker, const struct folder_entry *entry,
                                      struct folder *parent)
{
    const struct walk *walk = walker->walk;
    bool is_file = entry->type == DT_REG;
    struct stat file;

    /* Plain files are the many, and need no stat. */
    if (!is_file) {
        if (stat(buffer_text(&walker->path), &file) != 0)
            return visit_unreachable(walker, entry->name, errno);
        walk->list->holds_output |= same_file(file_id_of(&file), walk->shunned[0]);
        if (is_shunned(walk, file_id_of(&file)))
            return IMGPRE_OK;
        if (S_ISDIR(file.st_mode))
            return enter_folder(walker, file_id_of(&file), parent);
        is_file = S_ISREG(file.st_mode);
    }
    if (companion_rules_claim(&walk->list->rules, entry->name, false))
        return IMGPRE_OK;
    if (is_file && walk->takes(entry->name))
        return add_current(walker);
    walk->list->passed_over++;
    if (archive_kind_by_name(entry->name, NULL) != KIND_OTHER)
        walk->list->archives_passed_over++;
    return IMGPRE_OK;
}

static enum imgpre_status visit_entries(struct walker *walker, struct folder *folder)
{
    size_t length = walker->path.size;
    struct folder_entry entry;

    for (size_t next = 0; folder_listing_next(folder->listing, &next, &entry);
         folder->position = next) {
        if (folder->parent)
            buffer_add_char(&walker->path, '/');
        buffer_add_text(&walker->path, entry.name);
        TRY(buffer_status(&walker->path, walker->walk->error));
        TRY(visit_entry(walker, &entry, folder));
        buffer_truncate(&walker->path, length);
    }
    return IMGPRE_OK;
}

static enum imgpre_status visit_folder(struct walker *walker, struct folder *folder)
{
    const struct folder_listing *listing = folder->listing;
    int cause = listing->open_errno ? listing->open_errno : listing->read_errno;

    TRY(note_folder(walker));
    TRY(buffer_status(&listing->entries, walker->walk->error));
    if (listing->open_errno == EACCES && folder->parent)
        return add_current(walker); /* as an item, which fails in its turn and is counted */
    if (cause)
        return fail_errno(walker->walk->error, cause, buffer_text(&walker->path));

    enum imgpre_status status = visit_entries(walker, folder);

    subfolders_free(&folder->subfolders);
    return status;
}

static enum imgpre_status visit_root(struct walker *walker)
{
    const char *path = buffer_text(&walker->path);
    struct folder_listing listing;
    struct folder root = { .id = file_id_at(path), .listing = &listing };
    struct parallel_scope scope;

    folder_listing_read(&listing, path);
    parallel_enter(&scope);

    enum imgpre_status status = visit_folder(walker, &root);

    parallel_leave(&scope);
    buffer_free(&listing.entries);
    return status;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct item *)a)->name, ((const struct item *)b)->name);
}

enum imgpre_status walk_folder(const struct walk *walk, const char *folder)
{
    struct walker walker = { .walk = walk };
    size_t first = walk->list->count;

    buffer_printf(&walker.path, "%s%s", folder, path_ends_with(folder, "/") ? "" : "/");
    walker.root_length = walker.path.size;

    enum imgpre_status status = buffer_status(&walker.path, walk->error);

    if (status == IMGPRE_OK)
        status = visit_root(&walker);
    if (walk->list->count > first)
        qsort(item_list_at(walk->list, first), walk->list->count - first, sizeof(struct item),
              compare_names);
    buffer_free(&walker.path);
    buffer_free(&walker.name);
    return status;
}
