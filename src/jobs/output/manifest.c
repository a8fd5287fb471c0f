#include "jobs/output/manifest.h"

#include "io/text/json_writer.h"
#include "items/annotations/objects.h"

static void add_status(struct json_writer *json, const struct task *task)
{
    if (task->status == IMGPRE_OK) {
        json_add_text(json, "status", "ok");
        return;
    }
    json_add_text(json, "status", task->is_passed_over ? "passed-over" : "failed");
    json_add_text(json, task->is_passed_over ? "reason" : "error", task->error.message);
}

static void add_place(struct json_writer *json, const struct result *result)
{
    if (*result->suffix)
        json_add_text(json, "suffix", result->suffix);
    if (result->row >= 0)
        json_add_integer(json, "row", result->row);
    else if (result->output)
        json_add_name(json, "output", result->output);
}

static void add_geometry(struct json_writer *json, struct extent size, const struct result *result)
{
    json_add_integer(json, "width", size.width);
    json_add_integer(json, "height", size.height);
    json_begin_array(json, "transform", JSON_INLINE);
    for (int row = 0; row < 3; row++)
        json_add_numbers(json, NULL, result->transform.at[row], 3);
    json_end(json);
}

static void add_dropped(struct json_writer *json, struct dropped dropped)
{
    json_begin_array(json, "dropped", JSON_INLINE);
    if (dropped.pages)
        json_add_text(json, NULL, "pages");
    if (dropped.frames)
        json_add_text(json, NULL, "frames");
    if (dropped.bands)
        json_add_text(json, NULL, "bands");
    json_end(json);
}

static void add_objects(struct json_writer *json, const struct annotations *before,
                        const struct annotations *after)
{
    json_add_count(json, "objects", annotations_count(after));
    json_add_count(json, "objects_dropped", annotations_count(before) - annotations_count(after));
}

/* `result` is NULL if the item has none. */
static void format_line(struct buffer *out, const struct task *task, const struct result *result)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_INLINE);
    json_add_name(&json, "name", task->item.name);
    if (task->item.frame) {
        json_add_name(&json, "file", task->item.frame->file_name);
        json_add_count(&json, "frame", task->item.frame->index);
    }
    add_status(&json, task);
    if (result)
        add_place(&json, result);
    label_add_json(&json, &task->label);
    if (result && task->source_size.width)
        add_geometry(&json, task->source_size, result);
    if (result && result->drawn)
        json_add_name(&json, "drawn", result->drawn);
    if (result && dropped_text(task->dropped))
        add_dropped(&json, task->dropped);
    if (result && result->annotations)
        add_objects(&json, task->sample.annotated.annotations, result->annotations);
    json_end(&json);
}

void manifest_format_lines(struct buffer *out, const struct task *task)
{
    bool has_results = task->status == IMGPRE_OK && task->sample.result_count > 0;

    for (size_t i = 0; i < manifest_line_count(task); i++)
        format_line(out, task, has_results ? sample_result(&task->sample, i) : NULL);
}
