#include <string.h>

#include "cli/command.h"
#include "cli/commands/info_text.h"
#include "cli/item_text.h"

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
        info_add_json(&task->data, &task->item, &description);
    else if (status == IMGPRE_OK)
        info_add_text(&task->data, &task->item, &description, &info->table);
    *form = description.is_tensor ? FORM_FIELDS : FORM_ROW;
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

static enum imgpre_status print_text(void *context, struct task *task)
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
    struct info info = { .invocation = invocation, .table = info_table() };
    const struct job job = { .context = &info,
                             .state_size = sizeof(enum form),
                             .process = process,
                             .commit = args->json ? print_object : print_text };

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
        .summary = "show the format and size of images, and what a tensor holds",
        .description =
            "Reads only headers, so it does not notice damage to the pixels; check does. An "
            "image's size, channels and depth are those that every other command sees: the size "
            "is the upright one unless --no-orient, and a palette or CMYK has become RGB. A depth "
            "of 8/4 means that 4 stored bits decode to 8. The orientation is EXIF's, where 1 is "
            "upright. After the name stand a colour profile that is not sRGB, a TIFF's no-data "
            "value, and whether it is georeferenced.\n\n"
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
