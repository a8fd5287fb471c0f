#include "cli/commands/info_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "cli/item_text.h"

enum { CLASSES_TO_NAME = 10 };

static const struct column columns[] = {
    { "format", 6 }, { "size", 11, true }, { "channels", 9 },
    { "depth", 6 },  { "orient", 6 },      { "name" },
};

struct table info_table(void)
{
    return table_of(columns);
}

static const char *color_name(const struct image_info *image)
{
    static const char *const by_channels[] = { "gray", "gray+alpha", "rgb", "rgba" };

    if (image->is_cmyk || image->is_palette)
        return image->is_cmyk ? "cmyk" : "palette";
    if (shape_has_bands(image->shape) && image->shape.picture_channels != image->shape.channels)
        return image->shape.has_alpha ? "bands+alpha" : "bands";
    return by_channels[image->shape.channels - 1];
}

static int depth_of(const struct image_info *image)
{
    return 8 * (int)sample_size(image->shape.type);
}

static const char *stored_dtype(const struct tensor_file *file)
{
    if (file->foreign_integer)
        return file->foreign_integer->name;
    if (file->is_f64 || file->is_bool)
        return file->is_f64 ? "f64" : "bool";
    return dtype_name(file->shape.dtype);
}

static void add_image_row(struct buffer *out, const struct table *table, const char *title,
                          const struct description *description)
{
    const struct image_info *image = description->image;
    char size[24];
    char channels[24];
    char depth[24];
    char orientation[12];
    const char *const cells[] = { description->format, size, channels, depth, orientation, title };

    snprintf(size, sizeof size, "%dx%d", description->size.width, description->size.height);
    snprintf(channels, sizeof channels, "%d %.*s", image->shape.channels,
             image->shape.channels == 2 ? 6 : 7, color_name(image));
    snprintf(depth, sizeof depth, image->stored_bits == depth_of(image) ? "%s%d" : "%s%d/%d",
             image->shape.type == SAMPLE_F32 ? "f" : "", depth_of(image), image->stored_bits);
    snprintf(orientation, sizeof orientation, "%d", image->metadata.orientation);
    table_add_row(out, table, cells, STYLE_PLAIN);
}

static void add_class_field(struct buffer *out, const struct sidecar *sidecar, struct buffer *names)
{
    buffer_truncate(names, 0);
    for (size_t id = 0; id < min_size(sidecar->class_count, CLASSES_TO_NAME); id++)
        buffer_printf(names, "%s%s", id ? ", " : "", sidecar->classes[id]);
    table_add_field(out, "classes", "%zu: %s%s", sidecar->class_count, buffer_text(names),
                    sidecar->class_count > CLASSES_TO_NAME ? ", ..." : "");
}

/* Those that stand with the images. A lack of memory is noted in `out`. */
static void list_arrays(const struct tensor_input *tensor, struct arena *arena,
                        struct array_set *arrays, struct buffer *out)
{
    struct array_set listed = tensor->sidecar.arrays;

    if (!tensor_input_is_stack(tensor))
        out->failed |= tensor_file_list(&tensor->file, arena, &listed, NULL) == IMGPRE_ERR_MEMORY;
    arrays->count = 0;
    for (int i = 0; i < listed.count && listed.count > 1; i++) {
        if (strcmp(listed.at[i].name, IMAGES_ARRAY) != 0)
            arrays->at[arrays->count++] = listed.at[i];
    }
}

static void add_array_fields(struct buffer *out, const struct tensor_input *tensor,
                             struct buffer *shape)
{
    struct arena arena = { 0 };
    struct array_set arrays;

    list_arrays(tensor, &arena, &arrays, out);
    for (int i = 0; i < arrays.count; i++) {
        buffer_truncate(shape, 0);
        tensor_shape_format(shape, &arrays.at[i].shape);
        table_add_field(out, i == 0 ? "arrays" : "", "%s, %s %s", arrays.at[i].name,
                        buffer_text(shape), dtype_name(arrays.at[i].shape.dtype));
    }
    arena_free(&arena);
}

static void add_tensor_fields(struct buffer *out, const char *title,
                              const struct description *description, struct buffer *scratch)
{
    const struct tensor_input *tensor = &description->tensor;
    const struct sidecar *sidecar = &tensor->sidecar;

    table_add_field(out, "name", "%s", title);
    table_add_field(out, "format", "%s, %" PRIu64 " bytes", description->format,
                    description->bytes);
    buffer_truncate(scratch, 0);
    tensor_shape_format(scratch, &tensor->file.shape);
    table_add_field(out, "shape", "%s", buffer_text(scratch));
    table_add_field(out, "dtype", "%s", stored_dtype(&tensor->file));
    add_array_fields(out, tensor, scratch);
    if (!sidecar->recipe)
        return;

    table_add_field(out, "layout", "%s, %s", layout_names[sidecar->layout],
                    sidecar->is_mask ? "mask" : order_names[sidecar->order]);
    table_add_field(out, "recipe", "%s", sidecar->recipe);
    if (tensor_input_is_stack(tensor))
        table_add_field(out, "items", "%zu, of which %zu failed", sidecar->items, sidecar->failed);
    if (sidecar->part.count)
        table_add_field(out, "part", "%d/%d", sidecar->part.index, sidecar->part.count);
    if (sidecar->label_type != LABEL_CLASS)
        table_add_field(out, "labels", "%s", label_type_names[sidecar->label_type]);
    if (sidecar->class_count)
        add_class_field(out, sidecar, scratch);
}

static void add_image_members(struct json_writer *json, const struct description *description)
{
    const struct image_info *image = description->image;

    json_add_integer(json, "width", description->size.width);
    json_add_integer(json, "height", description->size.height);
    json_add_integer(json, "channels", image->shape.channels);
    json_add_integer(json, "depth", depth_of(image));
    json_add_integer(json, "stored_depth", image->stored_bits);
    json_add_text(json, "color", color_name(image));
    json_add_integer(json, "orientation", image->metadata.orientation);
    json_add_flag(json, "more_frames", image->has_more_frames);
    if (description->knows_profile) {
        json_add_name(json, "profile", description->profile ? description->profile->name : NULL);
        json_add_flag(json, "srgb", !profile_is_other(description->profile));
    }
}

static void add_tensor_members(struct json_writer *json, const struct tensor_input *tensor)
{
    const struct sidecar *sidecar = &tensor->sidecar;
    struct arena arena = { 0 };
    struct array_set arrays;

    json_add_integers(json, "shape", tensor->file.shape.sizes, tensor->file.shape.rank);
    json_add_text(json, "dtype", stored_dtype(&tensor->file));
    list_arrays(tensor, &arena, &arrays, json->out);
    sidecar_add_arrays(json, &arrays, 0);
    arena_free(&arena);
    json_add_name(json, "recipe", sidecar->recipe);
    if (!sidecar->recipe)
        return;

    json_add_text(json, "layout", layout_names[sidecar->layout]);
    json_add_text(json, "order", order_names[sidecar->order]);
    if (tensor_input_is_stack(tensor)) {
        json_add_integer(json, "results", sidecar->results);
        json_add_count(json, "items", sidecar->items);
        json_add_count(json, "failed", sidecar->failed);
    }
    if (sidecar->part.count) {
        json_add_integer(json, "part", sidecar->part.index);
        json_add_integer(json, "parts", sidecar->part.count);
    }
    if (sidecar->has_labels)
        json_add_text(json, "label_type", label_type_names[sidecar->label_type]);
    json_begin_array(json, "classes", JSON_INLINE);
    for (size_t id = 0; id < sidecar->class_count; id++)
        json_add_text(json, NULL, sidecar->classes[id]);
    json_end(json);
}

void info_add_json(struct buffer *out, const struct item *item,
                   const struct description *description)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_INLINE);
    add_item_members(&json, whereabouts_of(item));
    json_add_text(&json, "status", "ok");
    json_add_text(&json, "format", description->format);
    json_add_count(&json, "bytes", description->bytes);
    if (description->image)
        add_image_members(&json, description);
    if (description->is_tensor)
        add_tensor_members(&json, &description->tensor);
    json_end(&json);
}

static void add_remarks(struct buffer *out, const struct description *description)
{
    const struct metadata *metadata = &description->image->metadata;

    if (profile_is_other(description->profile))
        buffer_printf(out, "  (not sRGB: %s)", description->profile->name);
    if (georeference_exists(&metadata->georeference))
        buffer_add_text(out, "  (GeoTIFF)");
    if (metadata->no_data.is_declared)
        buffer_printf(out, "  (no-data %.9g)", metadata->no_data.value);
}

void info_add_text(struct buffer *out, const struct item *item,
                   const struct description *description, const struct table *table)
{
    struct buffer title = { 0 };
    struct buffer scratch = { 0 };

    add_item_title(&title, whereabouts_of(item));
    if (description->is_tensor) {
        add_tensor_fields(out, buffer_text(&title), description, &scratch);
    } else {
        add_remarks(&title, description);
        add_image_row(out, table, buffer_text(&title), description);
    }
    out->failed |= title.failed || scratch.failed;
    buffer_free(&title);
    buffer_free(&scratch);
}
