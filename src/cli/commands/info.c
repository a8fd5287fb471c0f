#include <inttypes.h>

#include "base/dtype.h"
#include "base/escape.h"
#include "cli/command.h"
#include "cli/item_text.h"
#include "cli/table.h"
#include "jobs/info/description.h"

enum { CLASSES_TO_NAME = 10 };

struct info_args {
    bool json;
};

enum form { FORM_NONE, FORM_ROW, FORM_FIELDS, FORM_JSON };

struct info {
    struct invocation *invocation;
    bool json;
    struct table table;
    enum form last_form; /* of what was printed last */
    struct buffer text;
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
    return by_channels[image->shape.channels - 1];
}

static int depth_of(const struct image_info *image)
{
    return 8 * (int)sample_size(image->shape.type);
}

static const char *stored_dtype(const struct tensor_file *file)
{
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
    snprintf(channels, sizeof channels, "%d %.7s", image->shape.channels,
             image->shape.channels == 2 ? "gray+a" : color_name(image));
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
    if (!sidecar->recipe)
        return;

    table_add_field(out, "layout", "%s, %s", layout_names[sidecar->layout],
                    sidecar->is_mask ? "mask" : order_names[sidecar->order]);
    table_add_field(out, "recipe", "%s", sidecar->recipe);
    if (tensor_input_is_stack(tensor))
        table_add_field(out, "items", "%zu, of which %zu failed", sidecar->items, sidecar->failed);
    if (sidecar->part.count)
        table_add_field(out, "part", "%d/%d", sidecar->part.index, sidecar->part.count);
    if (sidecar->class_count)
        add_class_field(out, sidecar, scratch);
}

static void add_image_members(struct buffer *out, const struct description *description)
{
    const struct image_info *image = description->image;

    buffer_printf(out, ", \"width\": %d, \"height\": %d, \"channels\": %d, \"depth\": %d",
                  description->size.width, description->size.height, image->shape.channels,
                  depth_of(image));
    buffer_printf(out, ", \"stored_depth\": %d, \"color\": \"%s\", \"orientation\": %d",
                  image->stored_bits, color_name(image), image->metadata.orientation);
    buffer_printf(out, ", \"more_frames\": %s", json_flag(image->has_more_frames));
}

static void add_tensor_members(struct buffer *out, const struct tensor_input *tensor)
{
    const struct tensor_shape *shape = &tensor->file.shape;
    const struct sidecar *sidecar = &tensor->sidecar;

    buffer_add_text(out, ", \"shape\": [");
    for (int axis = 0; axis < shape->rank; axis++)
        buffer_printf(out, "%s%" PRId64, axis ? ", " : "", shape->sizes[axis]);
    buffer_printf(out, "], \"dtype\": \"%s\", ", stored_dtype(&tensor->file));
    if (!sidecar->recipe) {
        buffer_add_text(out, "\"recipe\": null");
        return;
    }

    escape_json_name(out, "recipe", sidecar->recipe);
    buffer_printf(out, ", \"layout\": \"%s\", \"order\": \"%s\"", layout_names[sidecar->layout],
                  order_names[sidecar->order]);
    if (tensor_input_is_stack(tensor))
        buffer_printf(out, ", \"items\": %zu, \"failed\": %zu", sidecar->items, sidecar->failed);
    if (sidecar->part.count)
        buffer_printf(out, ", \"part\": %d, \"parts\": %d", sidecar->part.index,
                      sidecar->part.count);
    buffer_add_text(out, ", \"classes\": [");
    for (size_t id = 0; id < sidecar->class_count; id++) {
        buffer_add_text(out, id ? ", " : "");
        escape_for_json(out, sidecar->classes[id]);
    }
    buffer_add_char(out, ']');
}

static enum form add_for_json(struct buffer *out, const struct description *description)
{
    buffer_printf(out, "\"status\": \"ok\", \"format\": \"%s\", \"bytes\": %" PRIu64,
                  description->format, description->bytes);
    if (description->image)
        add_image_members(out, description);
    if (description->is_tensor)
        add_tensor_members(out, &description->tensor);
    return FORM_JSON;
}

static enum form add_for_people(struct task *task, const struct table *table,
                                const struct description *description)
{
    struct buffer title = { 0 };
    struct buffer scratch = { 0 };

    add_item_title(&title, whereabouts_of(&task->item));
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
    struct description description = { 0 };
    enum form *form = task->result;
    enum imgpre_status status =
        describe_item(&description, &invocation->batch, task, invocation->options.key);

    if (status == IMGPRE_OK)
        *form = info->json ? add_for_json(&task->data, &description)
                           : add_for_people(task, &info->table, &description);
    description_close(&description);
    TRY(status);
    return buffer_status(&task->data, &task->error);
}

static enum imgpre_status print_object(void *context, struct task *task)
{
    struct info *info = context;
    struct buffer *out = &info->text;

    buffer_add_text(out, info->last_form == FORM_NONE ? "\n  {" : ",\n  {");
    add_item_members(out, whereabouts_of(&task->item));
    if (task->status == IMGPRE_OK) {
        buffer_printf(out, ", %s}", buffer_text(&task->data));
    } else {
        buffer_add_text(out, ", \"status\": \"failed\", \"error\": ");
        escape_for_json(out, task->error.message);
        buffer_add_char(out, '}');
    }
    info->last_form = FORM_JSON;
    return print_buffer(out, &task->error);
}

static enum imgpre_status print_entry(void *context, struct task *task)
{
    struct info *info = context;
    enum form form = *(const enum form *)task->result;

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
    struct info info = { .invocation = invocation, .json = args->json, .table = table_of(columns) };
    const struct job job = { .context = &info,
                             .result_size = sizeof(enum form),
                             .process = process,
                             .commit = args->json ? print_object : print_entry };

    /* No pixel is decoded, and the size of a huge image is worth knowing. */
    if (!invocation_has(invocation, "max-pixels"))
        invocation->chain->options.plan.max_pixels = UINT64_MAX;
    TRY(batch_open(batch, &invocation->error));
    invocation->report.omits_tally = !batch->list.has_collection && batch->list.count == 1;
    /* On a terminal the rows themselves show the progress. */
    invocation->report.is_live &= !terminal_is_live(stdout);

    fputs(args->json ? "[" : "", stdout);

    enum imgpre_status status = batch_run(batch, &job, &invocation->error);

    fputs(args->json ? "\n]\n" : "", stdout);
    buffer_free(&info.text);
    return status;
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
            "upright.\n\n"
            "A tensor is a .npy or .safetensors file, or a .raw or .bin with its .json. Name it "
            "on the command line: a walk leaves tensors out. Its recipe and classes come from the "
            ".json that tensorize wrote.\n\n"
            "--json prints an array of objects, one a line, with these keys:\n\n"
            "  all      name, path (or null), archive (if it is in one), and\n"
            "           status: ok, with format and bytes, or failed, with error\n"
            "  images   width, height, channels, depth (8, 16, or 32 for f32),\n"
            "           stored_depth, orientation, more_frames, and color:\n"
            "           gray, gray+alpha, rgb, rgba, palette or cmyk\n"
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
