#include "items/archives/scan.h"

#include <errno.h>

#include "base/path.h"
#include "items/names.h"

enum { LARGEST_SIDE_FILE = 4 << 20 };

void member_scan_open_file(struct member_scan *scan, const char *path, enum archive_kind kind)
{
    scan->path = path;
    scan->kind = kind;
    scan->tar.folders = scan->zip.folders = &scan->folders;
    /* Before opening it, so that a file that is replaced in between is not taken for listed. */
    if (stat(path, &scan->file) != 0)
        scan->opening = fail_errno(&scan->damage, errno, NULL);
    else if (kind == KIND_ZIP)
        scan->opening = zip_open(&scan->zip, path, &scan->damage);
    else
        scan->opening = tar_open_file(&scan->tar, path, &scan->damage);
}

void member_scan_open_pipe(struct member_scan *scan, int fd, struct span head)
{
    scan->kind = KIND_TAR;
    scan->repeats.is_stream = true;
    scan->opening = tar_open_pipe(&scan->tar, fd, head, &scan->damage);
}

void member_scan_warn(const struct member_scan *scan, const struct observer *observer)
{
    repeats_warn(&scan->repeats, scan->title, observer);
    if (scan->tar.has_trailer)
        observer_warn(observer, scan->title,
                      "other bytes follow the end of the tar, and were passed over");
}

void member_scan_close(struct member_scan *scan)
{
    tar_close(&scan->tar);
    zip_close(&scan->zip);
    repeats_free(&scan->repeats);
    name_set_free(&scan->folders);
    buffer_free(&scan->key);
    buffer_free(&scan->text);
    arena_free(&scan->arena);
}

/* WebDataset's rule: the files of a sample stand together, and differ only after the first dot. */
static enum imgpre_status follow_key(struct member_scan *scan, const struct entry *entry)
{
    const char *name = entry->name;
    const char *base = path_base(name);
    size_t length = (size_t)(base - name) + strcspn(base, ".");

    if (!entry->follows_end && length == scan->key.size &&
        strncmp(name, buffer_text(&scan->key), length) == 0)
        return IMGPRE_OK;
    scan->note = (struct shard_note){ .label = UNLABELLED };
    scan->last = NULL;
    scan->is_note_ours = false;
    scan->run++;
    arena_reset(&scan->arena);
    buffer_clear(&scan->key);
    buffer_add(&scan->key, name, length);
    return buffer_status(&scan->key, &scan->damage);
}

static void take_label(struct member_scan *scan)
{
    if (scan->note.label.vector ||
        !shard_parse_class(buffer_text(&scan->text), &scan->note.label.id))
        return;
    scan->is_label_taken = scan->last && !label_exists(&scan->last->label) && !scan->note.name;
    if (scan->is_label_taken)
        scan->last->label = scan->note.label;
}

static bool is_companion_wanted(const struct member_scan *scan, const char *name)
{
    return scan->rules && companion_rules_want(scan->rules, name, scan->kind == KIND_TAR);
}

/* Reads the entry if it is a sample's label or note. */
static enum imgpre_status read_side_file(struct member_scan *scan, const struct entry *entry,
                                         bool *is_side_file)
{
    const char *ending = entry->name + scan->key.size;
    const char *base = path_base(entry->name);
    bool is_label = strcmp(ending, ".cls") == 0;
    bool is_note = (strcmp(ending, ".json") == 0 || strcmp(ending, "." SPARE_NOTE_ENDING) == 0) &&
                   strspn(base, "0123456789") > 0 && !scan->note.name;

    *is_side_file = (is_label || is_note) && scan->kind == KIND_TAR && entry->type == ENTRY_FILE &&
                    entry->size <= LARGEST_SIDE_FILE;
    if (!*is_side_file)
        return IMGPRE_OK;
    TRY(tar_read(&scan->tar, &scan->text, &scan->damage));
    scan->is_read = true;
    if (is_label) {
        bool is_noted = scan->note.name && label_exists(&scan->note.label);

        take_label(scan);
        /* Someone else's label travels on as a file; ours is only the note's, again. */
        *is_side_file = is_noted || !is_companion_wanted(scan, entry->name);
        return IMGPRE_OK;
    }

    struct shard_note note;

    TRY(shard_note_parse(&note, buffer_text(&scan->text), &scan->arena, &scan->damage));
    *is_side_file = note.name != NULL;
    scan->is_note_ours = note.name && entry->is_ours;
    if (note.name)
        scan->note = note;
    return IMGPRE_OK;
}

/* NULL if `name` is not below `folder`. A file that is named itself gets its base name. */
static const char *name_below(const char *name, const char *folder)
{
    size_t length = strlen(folder);

    if (length == 0)
        return name;
    if (strncmp(name, folder, length) != 0 || (name[length] != '/' && name[length] != '\0'))
        return NULL;
    return name[length] ? name + length + 1 : path_base(name);
}

const char *member_scan_folder_name(const struct member_scan *scan, size_t number)
{
    const char *own_name = name_of_listed_path(name_set_at(&scan->folders, number));
    const char *name = strcmp(own_name, scan->folder) ? name_below(own_name, scan->folder) : NULL;

    return name && strcmp(name, ".") != 0 && !has_hidden_part(name) ? name : NULL;
}

static const char *find_problem(const struct member_scan *scan, const struct entry *entry)
{
    if (entry->problem)
        return entry->problem;
    if (archive_kind_by_name(entry->name, NULL) != KIND_OTHER)
        return "it is an archive inside an archive; extract it first";
    if (entry->target && scan->path)
        return "it is a link to a file that the archive does not hold";
    if (entry->target)
        return "it is a link, which a stream cannot follow; name the archive as a file, or make "
               "it with tar -h --hard-dereference";
    if (scan->kind == KIND_TAR && entry->has_offset &&
        entry->offset + entry->size > (uint64_t)scan->file.st_size)
        return "the archive is cut short";
    return NULL;
}

static void describe_member(struct member_scan *scan, const struct entry *entry)
{
    struct member *member = &scan->member;

    *member = (struct member){ .archive = scan->path,
                               .archive_stamp = archive_stamp(&scan->file),
                               .offset = entry->has_offset ? entry->offset : scan->tar.turn,
                               .size = entry->size,
                               .packed_size = entry->packed_size,
                               .modified = entry->modified,
                               .crc = entry->crc,
                               .problem = find_problem(scan, entry),
                               .label = scan->note.label };
    if (member->problem)
        member->access = MEMBER_LOST;
    else if (scan->kind == KIND_ZIP)
        member->access = MEMBER_ZIPPED;
    else
        member->access = entry->has_offset ? MEMBER_IN_PLACE : MEMBER_IN_TURN;
    scan->link = link_of(&scan->tar, entry);
}

static enum imgpre_status take_entry(struct member_scan *scan, const struct entry *entry,
                                     const char *name)
{
    size_t repeats = scan->repeats.count;

    TRY(repeats_note(&scan->repeats, scan->tar.volume, entry->name, &scan->damage));
    scan->name = name;
    describe_member(scan, entry);
    /* A newer copy that stands right after the older has brought no label of its own. */
    if (scan->repeats.count > repeats && scan->is_label_taken && scan->path)
        scan->member.label = UNLABELLED;
    scan->is_label_taken = true;
    return IMGPRE_OK;
}

/* What imgpre marked as its own is an item, whatever its name; it marks no companion. */
static bool is_item(const struct member_scan *scan, const struct entry *entry)
{
    if (scan->rules && scan->rules->takes_item)
        return scan->rules->takes_item(entry->name);
    if (entry->is_ours || scan->is_note_ours)
        return entry->is_ours;
    if (scan->rules && companion_rules_claim(scan->rules, entry->name, scan->kind == KIND_TAR))
        return false;
    return has_image_extension(entry->name) ||
           archive_kind_by_name(entry->name, NULL) != KIND_OTHER;
}

static void take_companion(struct member_scan *scan, const struct entry *entry, const char *name)
{
    scan->name = name;
    scan->is_companion = true;
    describe_member(scan, entry);
    if (entry->size > LARGEST_COMPANION) {
        scan->member.access = MEMBER_LOST;
        scan->member.problem = COMPANION_TOO_LARGE;
    }
}

/* Sets scan->name if the entry is an item, or may be a companion. */
static enum imgpre_status consider(struct member_scan *scan, const struct entry *entry)
{
    const char *name = name_below(name_of_listed_path(entry->name), scan->folder);
    bool is_side_file;

    if (name && !entry->is_ours && has_hidden_part(name))
        return IMGPRE_OK;
    scan->own_name = name_of_listed_path(entry->name);
    scan->is_read = false;
    TRY(follow_key(scan, entry));
    TRY(read_side_file(scan, entry, &is_side_file));
    if (scan->note.name)
        name = name_below(scan->note.name, scan->folder);
    if (is_side_file || !name)
        return IMGPRE_OK;

    if (is_item(scan, entry))
        return take_entry(scan, entry, name);
    if (is_companion_wanted(scan, entry->name))
        take_companion(scan, entry, name);
    else
        scan->passed_over++;
    return IMGPRE_OK;
}

static enum imgpre_status find_next(struct member_scan *scan)
{
    enum imgpre_status opening = scan->opening;

    scan->opening = IMGPRE_OK;
    TRY(opening);
    while (!scan->name) {
        struct entry entry;

        TRY(scan->kind == KIND_ZIP ? zip_next(&scan->zip, &entry, &scan->damage)
                                   : tar_next(&scan->tar, &entry, &scan->damage));
        if (entry.type == ENTRY_END)
            break;
        TRY(consider(scan, &entry));
    }
    return IMGPRE_OK;
}

enum imgpre_status member_scan_next(struct member_scan *scan, struct imgpre_error *error)
{
    scan->name = scan->link.target = NULL;
    scan->is_companion = false;

    enum imgpre_status status = find_next(scan);

    if (status == IMGPRE_ERR_MEMORY)
        return fail_memory(error);
    if (status != IMGPRE_OK) {
        scan->name = scan->own_name = scan->title;
        scan->member = (struct member){ .archive = scan->path,
                                        .access = MEMBER_LOST,
                                        .is_damage = true,
                                        .problem = scan->damage.message,
                                        .label = UNLABELLED };
    }
    return IMGPRE_OK;
}

enum imgpre_status member_scan_read(struct member_scan *scan, struct buffer *out,
                                    struct imgpre_error *error)
{
    if (!scan->is_read)
        return tar_read(&scan->tar, out, error);
    buffer_clear(out);
    buffer_add(out, buffer_text(&scan->text), scan->text.size);
    return buffer_status(out, error);
}

enum imgpre_status member_scan_attach(struct member_scan *scan, struct companion **list,
                                      const char *ending, struct member *member,
                                      struct arena *arena, struct imgpre_error *error)
{
    int count = 0;

    while (*list) {
        if (strcmp((*list)->ending, ending) == 0) {
            *list = (*list)->next;
        } else {
            list = &(*list)->next;
            count++;
        }
    }
    if (count == MOST_COMPANIONS ||
        !companion_rules_take(scan->rules, ending, scan->kind == KIND_TAR)) {
        scan->passed_over++;
        return IMGPRE_OK;
    }

    const struct companion added = { arena_text(arena, ending, strlen(ending)), member };

    *list = arena_copy(arena, &added, sizeof added);
    return *list && added.ending ? IMGPRE_OK : fail_memory(error);
}
