#include "items/archives/shard_note.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "io/text/json_names.h"
#include "io/text/text_tables.h"

#define RECIPE_KEY "imgpre_recipe"

/* JSON readers round larger integers. */
#define LARGEST_LABEL 0x1p53

void shard_note_format(struct buffer *out, const struct shard_note *note)
{
    buffer_add_char(out, '{');
    escape_json_name(out, "name", note->name);
    if (note->label >= 0)
        buffer_printf(out, ", \"label\": %" PRId64, note->label);
    if (note->class_name) {
        buffer_add_text(out, ", ");
        escape_json_name(out, "class", note->class_name);
    }
    buffer_printf(out, ", \"" RECIPE_KEY "\": \"%016" PRIx64 "\"}\n", note->recipe);
}

static enum imgpre_status take_fields(struct shard_note *note, const cJSON *root,
                                      struct arena *arena, struct imgpre_error *error)
{
    const char *recipe = cJSON_GetStringValue(cJSON_GetObjectItem(root, RECIPE_KEY));
    double label = cJSON_GetNumberValue(cJSON_GetObjectItem(root, "label"));

    if (!recipe)
        return IMGPRE_OK;
    note->recipe = strtoull(recipe, NULL, 16);
    if (label >= 0 && label <= LARGEST_LABEL)
        note->label = (int64_t)label;
    TRY(json_read_name(root, "class", arena, &note->class_name, error));
    return json_read_name(root, "name", arena, &note->name, error);
}

enum imgpre_status shard_note_parse(struct shard_note *note, const char *text, struct arena *arena,
                                    struct imgpre_error *error)
{
    cJSON *root;

    *note = (struct shard_note){ .label = -1 };
    if (!strstr(text, "\"" RECIPE_KEY "\""))
        return IMGPRE_OK;
    TRY(json_parse("its .json", text, &root, error));

    enum imgpre_status status = take_fields(note, root, arena, error);

    cJSON_Delete(root);
    return status;
}
