#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "cli/command.h"
#include "cli/item_text.h"
#include "cli/table.h"
#include "jobs/info/description.h"

enum { CLASSES_TO_NAME = 10 };

struct info_args {
    bool json;
};

enum form { FORM_NONE, FORM_ROW, FORM_FIELDS };

struct info {
    struct invocation *invocation;
    struct table table;
    enum form last_form; /* of what was printed last */
    struct buffer text;
    struct json_writer json; /* into `text` */
};

static const struct column columns[] = {
    { "format", 6 }, { "size", 11, true }, { "channels", 9 },
    { "depth", 6 },  { "orient", 6 },      { "name" },
};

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

static void add_for_json(struct task *task, const struct description *description)
{
    struct json_writer json = { .out = &task->data };

    json_begin_object(&json, NULL, JSON_INLINE);
    add_item_members(&json, whereabouts_of(&task->item));
    json_add_text(&json, "status", "ok");
    json_add_text(&json, "format", description->format);
    json_add_count(&json, "bytes", description->bytes);
    if (description->image)
        add_image_members(&json, description);
    if (description->is_tensor)
        add_tensor_members(&json, &description->tensor);
    json_end(&json);
}

static enum form add_for_people(struct task *task, const struct table *table,
                                const struct description *description)
{
    struct buffer title = { 0 };
    struct buffer scratch = { 0 };

    add_item_title(&title, whereabouts_of(&task->item));
    if (profile_is_other(description->profile))
        buffer_printf(&title, "  (not sRGB: %s)", description->profile->name);
    if (description->is_tensor)
        add_tensor_fields(&task->data, buffer_text(&title), description, &scratch);
    else
        add_image_row(&task->data, table, buffer_text(&title), description);
    task->data.failed |= title.failed || scratch.failed;
    buffer_free(&title);
    buffer_free(&scratch);
    return description->is_tensor ? FORM_FIELDS : FORM_ROW;
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct info *info = context;
    const struct invocation *invocation = info->invocation;
    const struct info_args *args = invocation->args;
    struct description description = { 0 };
    enum form *form = task->state;
    enum imgpre_status status =
        describe_item(&description, &invocation->batch, task, invocation->options.key);

    if (status == IMGPRE_OK && args->json)
        add_for_json(task, &description);
    else if (status == IMGPRE_OK)
        *form = add_for_people(task, &info->table, &description);
    description_close(&description);
    TRY(status);
    return buffer_status(&task->data, &task->error);
}

static enum imgpre_status print_object(void *context, struct task *task)
{
    struct info *info = context;
    struct json_writer *json = &info->json;

    if (task->status == IMGPRE_OK) {
        json_add_verbatim(json, NULL, buffer_text(&task->data), task->data.size - strlen("\n"));
    } else {
        json_begin_object(json, NULL, JSON_INLINE);
        add_item_members(json, whereabouts_of(&task->item));
        json_add_text(json, "status", "failed");
        json_add_text(json, "error", task->error.message);
        json_end(json);
    }
    return print_buffer(&info->text, &task->error);
}

static enum imgpre_status print_entry(void *context, struct task *task)
{
    struct info *info = context;
    enum form form = *(const enum form *)task->state;

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    if (info->last_form == FORM_FIELDS || (info->last_form == FORM_ROW && form == FORM_FIELDS))
        buffer_add_char(&info->text, '\n');
    if (form == FORM_ROW && info->last_form != FORM_ROW)
        table_add_heading(&info->text, &info->table);
    buffer_add(&info->text, task->data.data, task->data.size);
    info->last_form = form;
    return print_buffer(&info->text, &task->error);
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct info_args *args = invocation->args;
    struct batch *batch = &invocation->batch;
    struct info info = { .invocation = invocation, .table = table_of(columns) };
    const struct job job = { .context = &info,
                             .state_size = sizeof(enum form),
                             .process = process,
                             .commit = args->json ? print_object : print_entry };

    /* No pixel is decoded, and the size of a huge image is worth knowing. */
    if (!invocation_has(invocation, "max-pixels"))
        invocation->chain->options.plan.max_pixels = UINT64_MAX;
    TRY(batch_open(batch, &invocation->error));
    invocation->report.omits_tally = !batch->list.has_collection && batch->list.count == 1;
    /* On a terminal the rows themselves show the progress. */
    invocation->report.is_live &= !terminal_is_live(stdout);

    info.json.out = &info.text;
    if (args->json)
        json_begin_array(&info.json, NULL, JSON_TALL);

    enum imgpre_status status = runner_run(&invocation->runner, &job, &invocation->error);

    if (args->json)
        json_end(&info.json);

    enum imgpre_status own = print_buffer(&info.text, status ? NULL : &invocation->error);

    buffer_free(&info.text);
    return status == IMGPRE_OK ? own : status;
}

static const struct param params[] = {
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct info_args, json),
      .help = "print an array with one object for each item" },
    { 0 },
};

static const char *const examples[] = {
    "imgpre info photos/",
    "imgpre info val.npy",
    "imgpre info --json photo.jpg page.png",
    NULL,
};

const struct command command_info = {
    .name = "info",
    .kind = COMMAND_ALONE,
    .operands = "[INPUT...]",
    .manual = {
        .summary = "show the format and size of images, and the shape and recipe of tensors",
        .description =
            "Reads only headers, so it does not notice damage to the pixels; check does. An "
            "image's size, channels and depth are those that every other command sees: the size "
            "is the upright one unless --no-orient, and a palette or CMYK has become RGB. A depth "
            "of 8/4 means that 4 stored bits decode to 8. The orientation is EXIF's, where 1 is "
            "upright. A colour profile that is not sRGB is named after the file.\n\n"
            "A tensor is a .npy or .safetensors file, or a .raw or .bin with its .json. Name it "
            "on the command line: a walk leaves tensors out. Its recipe and classes come from the "
            ".json that tensorize wrote.\n\n"
            "--json prints an array of objects, one a line, with these keys:\n\n"
            "  all      name, path (or null), archive (if it is in one), and\n"
            "           status: ok, with format and bytes, or failed, with error\n"
            "  images   width, height, channels, depth (8, 16, or 32 for f32),\n"
            "           stored_depth, orientation, more_frames, profile (its name,\n"
            "           or null), srgb (false if --srgb would convert), and color:\n"
            "           gray, gray+alpha, rgb, rgba, palette, cmyk,\n"
            "           bands or bands+alpha\n"
            "  tensors  shape, dtype, recipe (or null); with a recipe, layout,\n"
            "           order and classes, and where they apply, items, failed,\n"
            "           part and parts\n\n"
            "A .npy that can be read as an image has both sets. A name or path that is not UTF-8 "
            "is followed by name_hex or path_hex, with its exact bytes.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct info_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_PIXELS) | TAKES(GROUP_TENSORS),
    .run = run,
};
