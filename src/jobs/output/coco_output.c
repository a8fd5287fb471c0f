#include "jobs/output/coco_output.h"

static enum imgpre_status pass_on(struct coco_output *coco, struct imgpre_error *error)
{
    TRY(buffer_status(&coco->text, error));
    TRY(output_write(&coco->output, buffer_text(&coco->text), coco->text.size, error));
    buffer_clear(&coco->text);
    return IMGPRE_OK;
}

enum imgpre_status coco_output_open(struct coco_output *coco, const char *path, unsigned flags,
                                    const struct coco_file *model, struct imgpre_error *error)
{
    static const char *const tables[] = { "images", "annotations", "categories", NULL };
    struct json_writer *json = &coco->json;

    TRY(output_open(&coco->output, path, flags, error));
    TRY(categories_add_all(&coco->categories, &model->categories, error));
    json->out = &coco->text;
    json_begin_object(json, NULL, JSON_TALL);
    for (const struct json_node *node = model->root ? model->root->first : NULL; node;
         node = node->next) {
        if (!is_one_of(node->key, tables))
            json_add_verbatim(json, node->key, node->text, node->length);
    }
    /* Versions of pycocotools need this to load a detector's results. */
    if (!model->root)
        json_add_verbatim(json, "info", "{}", 2);
    json_begin_array(json, "annotations", JSON_TALL);
    /* As if "images" had begun in its place. */
    coco->image_json = *json;
    coco->image_json.out = &coco->image_text;
    return pass_on(coco, error);
}

enum imgpre_status coco_output_add(struct coco_output *coco, const struct annotations *annotations,
                                   struct imgpre_error *error)
{
    TRY(coco_note_categories(&coco->categories, annotations, error));
    coco_write(&coco->image_json, &coco->json, annotations, &coco->ids);
    return pass_on(coco, error);
}

enum imgpre_status coco_output_publish(struct coco_output *coco, struct imgpre_error *error)
{
    struct json_writer *json = &coco->json;

    if (!coco->output.is_open)
        return IMGPRE_OK;
    TRY(buffer_status(&coco->image_text, error));
    json_end(json);
    json_begin_array(json, "images", JSON_TALL);
    buffer_add(&coco->text, coco->image_text.data, coco->image_text.size);
    json->has_member = coco->image_json.has_member;
    json_end(json);
    coco_write_categories(json, &coco->categories);
    json_end(json);
    TRY(pass_on(coco, error));
    return output_publish(&coco->output, error);
}

void coco_output_discard(struct coco_output *coco)
{
    output_discard(&coco->output);
    categories_free(&coco->categories);
    buffer_free(&coco->text);
    buffer_free(&coco->image_text);
}
