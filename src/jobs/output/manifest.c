#include "jobs/output/manifest.h"

#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "base/number.h"

static void format_transform(struct buffer *out, const struct matrix *transform)
{
    buffer_add_text(out, ", \"transform\": [");
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double value = transform->at[row][column];

            buffer_add_text(out, column == 0 ? "[" : ", ");
            buffer_add_text(out, isfinite(value) ? number_format(value).text : "null");
        }
        buffer_add_text(out, row < 2 ? "], " : "]]");
    }
}

void manifest_format_line(struct buffer *out, const struct task *task)
{
    bool is_ok = task->status == IMGPRE_OK;

    buffer_add_char(out, '{');
    escape_json_name(out, "name", task->item.name);
    buffer_printf(out, ", \"status\": \"%s\"", is_ok ? "ok" : "failed");
    if (!is_ok) {
        buffer_add_text(out, ", \"error\": ");
        escape_for_json(out, task->error.message);
    } else if (task->row >= 0) {
        buffer_printf(out, ", \"row\": %" PRId64, task->row);
    } else if (task->stored.size) {
        buffer_add_text(out, ", ");
        escape_json_name(out, "output", buffer_text(&task->stored));
    }

    if (task->label >= 0)
        buffer_printf(out, ", \"label\": %" PRId64, task->label);
    if (is_ok && task->source_size.width) {
        buffer_printf(out, ", \"width\": %d, \"height\": %d", task->source_size.width,
                      task->source_size.height);
        format_transform(out, &task->transform);
    }
    buffer_add_text(out, "}\n");
}
