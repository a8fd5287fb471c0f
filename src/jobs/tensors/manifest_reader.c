#include "jobs/tensors/manifest_reader.h"

#include <cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/json_file.h"
#include "io/text/text_file.h"

struct reading {
    const char *path;
    manifest_visitor *visit;
    void *context;
    struct arena arena;
    size_t lines;
    int64_t rows, all_rows;
};

static enum imgpre_status visit_fields(struct reading *reading, const char *line,
                                       const cJSON *fields, struct imgpre_error *error)
{
    const cJSON *row = cJSON_GetObjectItemCaseSensitive(fields, "row");
    const char *suffix = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(fields, "suffix"));
    struct manifest_entry entry = {
        .line = line, .fields = fields, .suffix = suffix ? suffix : "", .row = -1
    };

    arena_reset(&reading->arena);
    TRY(json_read_name(fields, "name", &reading->arena, &entry.name, error));
    if (!entry.name)
        return fail_at_line(error, reading->path, reading->lines, "not a line of a manifest");
    if (row) {
        if (reading->rows == reading->all_rows ||
            cJSON_GetNumberValue(row) != (double)reading->rows)
            return fail_at_line(error, reading->path, reading->lines,
                                "its row is not the tensor's next one");
        entry.row = reading->rows++;
    }
    return reading->visit(reading->context, &entry, error);
}

static enum imgpre_status visit_line(struct reading *reading, const char *line, size_t length,
                                     struct imgpre_error *error)
{
    reading->lines++;
    if (line[length - 1] != '\n' || strlen(line) != length)
        return fail_at_line(error, reading->path, reading->lines, "it is cut short");

    errno = 0;

    cJSON *fields = cJSON_ParseWithOpts(line, NULL, true);
    enum imgpre_status status = !fields && errno == ENOMEM
                                    ? fail_memory(error)
                                    : visit_fields(reading, line, fields, error);

    cJSON_Delete(fields);
    return status;
}

static enum imgpre_status visit_lines(struct reading *reading, FILE *file,
                                      struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;
    char *line = NULL;
    size_t capacity = 0;

    while (status == IMGPRE_OK && !feof(file) && !ferror(file)) {
        ssize_t length = getline(&line, &capacity, file);

        if (ferror(file) || (length < 0 && !feof(file)))
            status = errno == ENOMEM ? fail_memory(error) : fail_errno(error, errno, reading->path);
        else if (length > 0)
            status = visit_line(reading, line, (size_t)length, error);
    }
    free(line);
    return status;
}

enum imgpre_status manifest_read(const struct tensor_input *stack, manifest_visitor *visit,
                                 void *context, struct imgpre_error *error)
{
    struct reading reading = { .path = tensor_input_path(stack, STACK_MANIFEST),
                               .visit = visit,
                               .context = context,
                               .all_rows = stack->sidecar.results };
    FILE *file = fopen(reading.path, "re");

    if (!file)
        return errno == ENOMEM ? fail_memory(error) : fail_errno(error, errno, reading.path);

    enum imgpre_status status = visit_lines(&reading, file, error);

    fclose(file);
    arena_free(&reading.arena);
    TRY(status);
    if (reading.lines == stack->sidecar.items && reading.rows == reading.all_rows)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_DATA, "%s: it does not list the %zu items of its tensor",
                reading.path, stack->sidecar.items);
}
