#include "items/annotations/folder.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/size.h"
#include "items/annotations/files.h"
#include "items/annotations/yolo.h"

static bool is_yolo_file(const char *name)
{
    return path_ends_with(name, ".txt") && strcmp(path_base(name), CLASS_FILE) != 0;
}

static bool is_voc_file(const char *name)
{
    return path_ends_with(name, ".xml");
}

static bool is_coco_file(const char *name)
{
    return path_ends_with(name, "." ANNOTATIONS_ENDING);
}

static const struct file_kind {
    bool (*takes)(const char *name);
    const char *ending;
    const char *after_stem; /* what its files' stems have more than the image's */
} kinds[] = {
    [ANNOTATIONS_COCO] = { is_coco_file, "." ANNOTATIONS_ENDING, ".annotations" },
    [ANNOTATIONS_YOLO] = { is_yolo_file, ".txt", NULL },
    [ANNOTATIONS_VOC] = { is_voc_file, ".xml", NULL },
};

/* The folder, as it would be if it were of one format. */
struct candidate {
    struct annotation_folder folder;
    bool serves_items;
};

static enum imgpre_status look_up(const struct annotation_folder *folder, const char *item_name,
                                  const struct item **file, struct imgpre_error *error)
{
    const char *after_stem = kinds[folder->format].after_stem;

    if (!after_stem)
        return partners_find(&folder->partners, item_name, file, error);

    struct buffer stem = { 0 };

    buffer_add(&stem, item_name, stem_length(item_name));
    buffer_add_text(&stem, after_stem);

    enum imgpre_status status = buffer_status(&stem, error);

    if (status == IMGPRE_OK)
        status = partners_find(&folder->partners, buffer_text(&stem), file, error);
    buffer_free(&stem);
    return status;
}

static enum imgpre_status list_files(struct candidate *candidate, const char *path,
                                     const struct item_list *items, const struct observer *observer,
                                     struct imgpre_error *error)
{
    struct annotation_folder *folder = &candidate->folder;
    const struct item_list *files = &folder->partners.files;

    TRY(annotation_files_list(&folder->partners, path, kinds[folder->format].takes, observer,
                              error));
    if (files->count == 0)
        return IMGPRE_OK;
    folder->has_item = calloc(files->count, sizeof *folder->has_item);
    if (!folder->has_item)
        return fail_memory(error);

    /* A stream's items are not known yet. */
    candidate->serves_items = items->piped.is_stream;
    for (size_t i = 0; i < items->count; i++) {
        const struct item *file = NULL;

        if (look_up(folder, item_list_at(items, i)->name, &file, NULL) == IMGPRE_ERR_MEMORY)
            return fail_memory(error);
        if (file) {
            folder->has_item[file - item_list_at(files, 0)] = true;
            candidate->serves_items = true;
        }
    }
    return IMGPRE_OK;
}

static size_t file_count(const struct candidate *candidate)
{
    return candidate->folder.partners.files.count;
}

/* Moves into `chosen` the one that serves the items, or else the one with the most files. */
static enum imgpre_status choose(struct annotation_folder *chosen, struct candidate *candidates,
                                 size_t count, const char *path, struct imgpre_error *error)
{
    struct candidate *best = candidates;

    for (struct candidate *other = best + 1; other < candidates + count; other++) {
        if (best->serves_items && other->serves_items)
            return fail(error, IMGPRE_ERR_DATA,
                        "%s: it has both %s and %s files for the images; give a folder of one kind",
                        path, kinds[best->folder.format].ending,
                        kinds[other->folder.format].ending);
        if (other->serves_items || (!best->serves_items && file_count(other) > file_count(best)))
            best = other;
    }
    if (file_count(best) == 0 && (best->folder.partners.files.passed_over > 0 || is_archived(path)))
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: it has no YOLO .txt or VOC .xml files; for COCO, name the .json file",
                    path);
    *chosen = best->folder;
    best->folder = (struct annotation_folder){ 0 };
    return IMGPRE_OK;
}

enum imgpre_status annotation_folder_open(struct annotation_folder *folder, const char *path,
                                          const struct item_list *items,
                                          const struct observer *observer,
                                          struct imgpre_error *error)
{
    enum { YOLO, VOC, COCO };
    struct candidate candidates[] = {
        [YOLO].folder.format = ANNOTATIONS_YOLO,
        [VOC].folder.format = ANNOTATIONS_VOC,
        [COCO].folder.format = ANNOTATIONS_COCO,
    };
    enum imgpre_status status = IMGPRE_OK;

    for (size_t i = 0; i < COUNT_OF(candidates) && status == IMGPRE_OK; i++)
        status = list_files(&candidates[i], path, items, observer, error);
    /* Beside annotations of another format, the text files that --with names are captions. */
    if (companion_rules_require(&items->rules, "txt") &&
        (candidates[VOC].serves_items || candidates[COCO].serves_items))
        candidates[YOLO].serves_items = false;
    if (status == IMGPRE_OK)
        status = choose(folder, candidates, COUNT_OF(candidates), path, error);
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        annotation_folder_free(&candidates[i].folder);
    return status;
}

enum imgpre_status annotation_folder_find(const struct annotation_folder *folder,
                                          const char *item_name, const struct item **file,
                                          struct imgpre_error *error)
{
    *file = NULL;
    TRY(look_up(folder, item_name, file, error));
    if (*file || folder->format == ANNOTATIONS_YOLO)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_DATA, "%.200s has no %.*s%s", folder->partners.folder,
                (int)min_size(stem_length(item_name), 200), item_name,
                kinds[folder->format].ending);
}

void annotation_folder_free(struct annotation_folder *folder)
{
    partners_free(&folder->partners);
    free(folder->has_item);
    folder->has_item = NULL;
}
