#include "items/annotations/set.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "io/file_id.h"
#include "io/text/text_file.h"
#include "items/annotations/coco.h"
#include "items/annotations/files.h"
#include "items/annotations/voc.h"
#include "items/annotations/yolo.h"
#include "items/archives/list.h"

static enum imgpre_status declare_classes(struct annotation_set *set, struct imgpre_error *error)
{
    for (size_t id = 0; id < class_list_count(&set->classes); id++) {
        struct category category = { (int64_t)id, class_list_name(&set->classes, id) };

        TRY(categories_add(&set->coco.categories, &category, error));
    }
    return IMGPRE_OK;
}

/* Every line with text is a class, whatever it looks like: this file has no heading. */
static enum imgpre_status add_class_lines(struct class_list *classes, struct buffer *text,
                                          struct imgpre_error *error)
{
    char *rest;

    for (char *line = text->size ? strtok_r(text->data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        line += strspn(line, " \t");
        for (char *end = line + strlen(line); end > line && strchr(" \t", end[-1]);)
            *--end = '\0';
        if (*line)
            TRY(class_list_add(classes, line, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_class_file(struct annotation_set *set,
                                          const struct observer *observer,
                                          struct imgpre_error *error)
{
    buffer_printf(&set->class_path, "%s%s" CLASS_FILE, set->path,
                  path_ends_with(set->path, "/") ? "" : "/");
    TRY(buffer_status(&set->class_path, error));

    const char *path = buffer_text(&set->class_path);
    bool is_found = is_regular_file(path);
    struct buffer text = { 0 };
    enum imgpre_status status = IMGPRE_OK;

    if (set->archive)
        status = archived_text_read(path, TEXT_SMALL_LIMIT, &text, &is_found, observer, error);
    else if (is_found)
        status = text_file_read(path, TEXT_SMALL_LIMIT, &text, error);
    set->classes.path = is_found ? path : NULL;
    if (status == IMGPRE_OK)
        status = add_class_lines(&set->classes, &text, error);
    buffer_free(&text);
    return status;
}

static enum imgpre_status open_folder(struct annotation_set *set, const struct item_list *items,
                                      const struct observer *observer, struct imgpre_error *error)
{
    TRY(annotation_folder_open(&set->folder, set->path, items, observer, error));
    set->format = set->folder.format;
    TRY(read_class_file(set, observer, error));
    return declare_classes(set, error);
}

static enum imgpre_status read_coco_file(struct annotation_set *set,
                                         const struct observer *observer,
                                         struct imgpre_error *error)
{
    struct buffer *text = &set->coco.text;
    bool is_found;

    if (!set->archive)
        return coco_file_read(&set->coco, set->path, error);
    TRY(archived_text_read(set->path, LARGEST_COCO_FILE, text, &is_found, observer, error));
    if (!is_found)
        return fail_errno(error, ENOENT, set->path);
    return coco_file_index(&set->coco, set->path, (struct excerpt){ buffer_text(text), text->size },
                           error);
}

/* An image's own file, or Ultralytics' data.yaml. */
static bool is_part_of_yolo_or_voc(const char *path)
{
    return path_ends_with(path, ".txt") || path_ends_with(path, ".xml") ||
           path_ends_with(path, ".yaml") || path_ends_with(path, ".yml");
}

enum imgpre_status annotation_set_open(struct annotation_set *set,
                                       const struct annotation_options *options,
                                       const struct item_list *items,
                                       const struct observer *observer, struct imgpre_error *error)
{
    set->path = options->input;
    set->format = ANNOTATIONS_COCO;
    if (options->keypoints) {
        enum imgpre_status status =
            skeleton_parse(&set->skeleton, options->keypoints, &set->arena, error);

        if (status != IMGPRE_OK) {
            error_prefix(error, "--keypoints");
            return status;
        }
        set->coco.categories.skeleton = &set->skeleton;
    }
    if (!set->path)
        return IMGPRE_OK;
    if (is_archived(set->path)) {
        size_t length = archive_path_length(set->path);

        set->archive = arena_text(&set->arena, set->path, length ? length : strlen(set->path));
        if (!set->archive)
            return fail_memory(error);
    }
    if (set->archive ? !path_ends_with(set->path, ".json") : is_folder(set->path))
        return open_folder(set, items, observer, error);
    if (is_part_of_yolo_or_voc(set->path))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s: for YOLO and VOC, name the folder of the .txt or .xml files", set->path);
    TRY(read_coco_file(set, observer, error));
    return coco_names_index(&set->names, &set->coco, items, error);
}

static enum imgpre_status parse_file(const struct annotation_set *set, const struct item *file,
                                     struct buffer *bytes, struct extent size, struct arena *arena,
                                     struct annotations *annotations, struct imgpre_error *error)
{
    const struct categories *categories = &set->coco.categories;
    const char *path = file->path;

    /* XML states its own encoding. */
    TRY(annotation_file_read(file, TEXT_SMALL_LIMIT, set->format != ANNOTATIONS_VOC, bytes, error));
    if (set->format == ANNOTATIONS_VOC) {
        bool has_ids = class_list_count(&set->classes) > 0;

        return voc_read(&(struct voc_reading){ path, bytes, has_ids ? &set->classes : NULL }, arena,
                        annotations, error);
    }
    if (set->format == ANNOTATIONS_COCO)
        return coco_read_document(path, buffer_text(bytes), bytes->size, categories->skeleton,
                                  arena, annotations, error);
    return yolo_read(&(struct yolo_reading){ path, buffer_text(bytes), size, categories }, arena,
                     annotations, error);
}

static enum imgpre_status read_file(const struct annotation_set *set, const struct item *file,
                                    struct extent size, struct arena *arena,
                                    struct annotations *annotations, struct imgpre_error *error)
{
    struct buffer bytes = { 0 };
    enum imgpre_status status = parse_file(set, file, &bytes, size, arena, annotations, error);

    buffer_free(&bytes);
    return status;
}

/* A damaged file adds nothing here, and fails its item later. */
static enum imgpre_status note_names(const struct annotation_set *set, const struct item *file,
                                     struct arena *arena, struct name_set *names,
                                     struct imgpre_error *error)
{
    struct annotations annotations;
    enum imgpre_status status =
        read_file(set, file, (struct extent){ 0 }, arena, &annotations, error);
    size_t number;

    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_MEMORY || status == IMGPRE_ERR_UNSUPPORTED ? status : IMGPRE_OK;
    for (const struct object *object = annotations.objects; object; object = object->next)
        TRY(name_set_add(names, object->category->name, strlen(object->category->name), &number,
                         error));
    return IMGPRE_OK;
}

enum imgpre_status annotation_set_number_classes(struct annotation_set *set,
                                                 struct imgpre_error *error)
{
    if (set->format != ANNOTATIONS_VOC || class_list_count(&set->classes) > 0)
        return IMGPRE_OK;

    const struct item_list *files = &set->folder.partners.files;
    struct name_set names = { 0 };
    struct arena arena = { 0 };
    enum imgpre_status status = IMGPRE_OK;

    for (size_t i = 0; i < files->count && status == IMGPRE_OK; i++) {
        arena_reset(&arena);
        status = note_names(set, item_list_at(files, i), &arena, &names, error);
    }
    if (status == IMGPRE_OK)
        status = class_list_sort(&set->classes, &names, error);
    name_set_free(&names);
    arena_free(&arena);
    return status == IMGPRE_OK ? declare_classes(set, error) : status;
}

enum imgpre_status annotation_set_read(const struct annotation_set *set, const struct item *item,
                                       struct extent size, struct arena *arena,
                                       struct annotations *annotations, const char **path,
                                       struct imgpre_error *error)
{
    const struct coco_image *image;
    const struct item *file;

    *path = NULL;
    if (set->coco.root) {
        TRY(coco_names_find(&set->names, item, &image, error));
        *path = set->path;
        return coco_read(&set->coco, image, arena, annotations, error);
    }
    TRY(annotation_folder_find(&set->folder, item->name, &file, error));
    *path = file ? file->path : NULL;
    if (file)
        return read_file(set, file, size, arena, annotations, error);
    *annotations = (struct annotations){ .format = ANNOTATIONS_YOLO, .size = size };
    return IMGPRE_OK;
}

const char *annotation_set_path(const struct annotation_set *set, const struct item *item)
{
    const struct item *file;

    if (set->archive)
        return set->archive;
    if (!set->path || set->coco.root)
        return set->path;
    annotation_folder_find(&set->folder, item->name, &file, NULL);
    return file ? file->path : NULL;
}

size_t annotation_set_count(const struct annotation_set *set)
{
    return set->coco.root ? coco_image_count(&set->coco) : set->folder.partners.files.count;
}

const char *annotation_set_orphan(const struct annotation_set *set, size_t index)
{
    const struct annotation_folder *folder = &set->folder;

    if (!set->coco.root)
        return folder->has_item[index] ? NULL : item_list_at(&folder->partners.files, index)->name;
    return coco_names_has_item(&set->names, index) ? NULL
                                                   : coco_image_at(&set->coco, index)->file_name;
}

void annotation_set_free(struct annotation_set *set)
{
    coco_names_free(&set->names);
    coco_file_free(&set->coco);
    annotation_folder_free(&set->folder);
    class_list_free(&set->classes);
    buffer_free(&set->class_path);
    arena_free(&set->arena);
}
