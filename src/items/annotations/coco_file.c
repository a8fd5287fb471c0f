#include "items/annotations/coco_file.h"

#include <string.h>

#include "io/text/text_file.h"

/* Tables are at depth 1, their rows at 2, and the rows' members at 3. */
enum { MEMBER_DEPTH = 3 };

enum { LONGEST_NAME = 4096 };

/* 7, 7.0 and "7" are one id. */
static enum imgpre_status find_image(struct coco_file *file, const struct json_node *row,
                                     const char *key, struct coco_image **image,
                                     struct imgpre_error *error)
{
    const struct json_node *id = json_member(row, key);
    size_t index;

    if (!id || (id->type != JSON_NUMBER && id->type != JSON_STRING))
        return fail(error, IMGPRE_ERR_DATA, "a record has no \"%s\": %.*s", key,
                    (int)min_size(row->length, 60), row->text);

    struct excerpt text =
        id->string ? (struct excerpt){ id->string, strlen(id->string) } : json_excerpt(id);

    if (!id->string && text.length > 2 && memcmp(text.text + text.length - 2, ".0", 2) == 0)
        text.length -= 2;
    TRY(name_set_add(&file->image_ids, text.text, text.length, &index, error));
    if (index == file->images.size / sizeof **image)
        buffer_add(&file->images, &(struct coco_image){ 0 }, sizeof **image);
    TRY(buffer_status(&file->images, error));
    *image = coco_image_at(file, index);
    return IMGPRE_OK;
}

static enum imgpre_status add_image(struct coco_file *file, const struct json_node *row,
                                    struct imgpre_error *error)
{
    const struct json_node *name = json_member(row, "file_name");
    struct coco_image *image;

    TRY(find_image(file, row, "id", &image, error));
    if (!name)
        name = json_member(row, "coco_url"); /* all that LVIS gives */
    if (!name || !name->string)
        return fail(error, IMGPRE_ERR_DATA, "an image has no \"file_name\"");
    if (image->file_name)
        return fail(error, IMGPRE_ERR_DATA, "%.150s and %.150s have the same id", image->file_name,
                    name->string);
    if (strlen(name->string) > LONGEST_NAME)
        return fail(error, IMGPRE_ERR_LIMIT, "a \"file_name\" is past the limit of %d bytes",
                    LONGEST_NAME);

    char *copy = arena_text(&file->arena, name->string, strlen(name->string));

    if (!copy)
        return fail_memory(error);
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    image->file_name = copy;
    image->json = json_excerpt(row);
    return IMGPRE_OK;
}

static enum imgpre_status add_record(struct coco_file *file, const struct json_node *row,
                                     struct imgpre_error *error)
{
    struct coco_record record = { json_excerpt(row) };
    struct coco_image *image;

    TRY(find_image(file, row, "image_id", &image, error));
    buffer_add(&file->records, &record, sizeof record);
    TRY(buffer_status(&file->records, error));

    size_t number = file->records.size / sizeof record;

    if (image->last)
        coco_record_at(file, image->last)->next = number;
    else
        image->first = number;
    image->last = number;
    return IMGPRE_OK;
}

static enum imgpre_status read_skeleton(struct coco_file *file, const struct json_node *shallow,
                                        struct skeleton *skeleton, struct imgpre_error *error)
{
    const struct json_reading reading = { file->path, shallow->text, shallow->length, &file->arena,
                                          .depth = 1 };
    struct json_node *list;
    size_t count = 0;

    TRY(json_tree_read(&reading, &list, error));

    const char **names = arena_alloc(&file->arena, list->count, sizeof *names);

    if (!names)
        return fail_memory(error);
    for (const struct json_node *name = list->first; name; name = name->next) {
        if (!name->string)
            return IMGPRE_OK;
        names[count++] = name->string;
    }
    return skeleton_from_names(skeleton, names, count, &file->arena, error);
}

static enum imgpre_status add_category(struct coco_file *file, const struct json_node *row,
                                       struct imgpre_error *error)
{
    const struct json_node *name = json_member(row, "name");
    const struct json_node *keypoints = json_member(row, "keypoints");
    const struct skeleton *typed = file->categories.skeleton;
    struct category category = { .name = name ? name->string : NULL, .json = json_excerpt(row) };
    struct skeleton skeleton = { 0 };

    if (!json_as_integer(json_member(row, "id"), &category.id))
        return fail(error, IMGPRE_ERR_DATA, "a category has no whole number for its \"id\"");
    category.is_quoted = json_member(row, "id")->type == JSON_STRING;
    if (keypoints && keypoints->type == JSON_ARRAY)
        TRY(read_skeleton(file, keypoints, &skeleton, error));
    if (skeleton.count && !(typed && typed->count == skeleton.count))
        category.skeleton = &skeleton;
    return categories_add(&file->categories, &category, error);
}

static enum imgpre_status add_row(void *context, const struct json_node *table,
                                  const struct json_node *row, struct imgpre_error *error)
{
    if (!table->key)
        return fail(error, IMGPRE_ERR_DATA,
                    "it is a list, as a detector's results are; COCO annotations are an object "
                    "with \"images\" and \"annotations\"");
    if (strcmp(table->key, "annotations") == 0)
        return add_record(context, row, error);
    if (strcmp(table->key, "images") == 0)
        return add_image(context, row, error);
    if (strcmp(table->key, "categories") == 0)
        return add_category(context, row, error);
    return IMGPRE_OK;
}

enum imgpre_status coco_file_index(struct coco_file *file, const char *path, struct excerpt text,
                                   struct imgpre_error *error)
{
    const struct json_reading reading = { .path = path,
                                          .text = text.text,
                                          .size = text.length,
                                          .arena = &file->arena,
                                          .depth = MEMBER_DEPTH,
                                          .visit = add_row,
                                          .context = file };
    struct json_node *root;

    file->path = path;
    TRY(json_tree_read(&reading, &root, error));
    if (!json_member(root, "images"))
        return fail(error, IMGPRE_ERR_DATA, "%s: it has no \"images\", so it is not a COCO file",
                    path);
    file->root = root;
    for (size_t i = 0; i < coco_image_count(file); i++) {
        const struct coco_image *image = coco_image_at(file, i);

        for (size_t at = image->first; at && !image->file_name; at = coco_record_at(file, at)->next)
            file->strays++;
    }
    return IMGPRE_OK;
}

enum imgpre_status coco_file_read(struct coco_file *file, const char *path,
                                  struct imgpre_error *error)
{
    TRY(text_file_read(path, LARGEST_COCO_FILE, &file->text, error));
    return coco_file_index(file, path,
                           (struct excerpt){ buffer_text(&file->text), file->text.size }, error);
}

void coco_file_free(struct coco_file *file)
{
    buffer_free(&file->text);
    categories_free(&file->categories);
    buffer_free(&file->images);
    buffer_free(&file->records);
    name_set_free(&file->image_ids);
    arena_free(&file->arena);
}
