/* Sorted backwards, all the names with one ending are neighbours, so one search finds them. */
#include "items/labels/label_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/size.h"
#include "io/text/text_file.h"
#include "items/labels/label_file.h"

struct match {
    struct label_row *row;
    const struct label_row *rival; /* a second row that fits as well */
    bool is_exact;
};

static size_t row_count(const struct label_table *table)
{
    return table->rows.size / sizeof(struct label_row);
}

/* A backslash, as Windows writes, is a slash, and both sort before any other character. */
static int rank(char character)
{
    return character == '/' || character == '\\' ? 0 : (uint8_t)character;
}

/* Compares as many last characters as both have. */
static int compare_endings(const struct label_row *row, const char *name, size_t length)
{
    for (size_t i = 1; i <= min_size(row->length, length); i++) {
        int difference = rank(row->name[row->length - i]) - rank(name[length - i]);

        if (difference != 0)
            return difference;
    }
    return 0;
}

static int compare_backwards(const struct label_row *row, const char *name, size_t length)
{
    int difference = compare_endings(row, name, length);

    return difference ? difference : (row->length > length) - (row->length < length);
}

static int compare_rows(const void *first, const void *second)
{
    const struct label_row *a = first;
    const struct label_row *b = second;
    int difference = compare_backwards(a, b->name, b->length);

    return difference ? difference : (a->line > b->line) - (a->line < b->line);
}

static enum imgpre_status add_row(void *context, const struct label_line *line,
                                  struct imgpre_error *error)
{
    struct label_table *table = context;
    const char *name = line->name;
    size_t known = table->labels.count;
    size_t label;

    while (*name && (rank(name[0]) == 0 || (name[0] == '.' && name[1] && rank(name[1]) == 0)))
        name++;
    TRY(name_set_add(&table->labels, line->label, strlen(line->label), &label, error));
    if (label == known)
        buffer_add(&table->label_lines, &line->line, sizeof line->line);

    /* The limit on the file's size keeps these within 32 bits. */
    struct label_row row = {
        .name = arena_text(&table->names, name, strlen(name)),
        .length = (uint32_t)strlen(name),
        .line = (uint32_t)line->line,
        .label = (uint32_t)label,
    };

    buffer_add(&table->rows, &row, sizeof row);
    table->has_other_encoding |= !utf8_is_valid(name);
    if (line->could_be_header)
        table->unclear_line = line->line;
    if (!row.name || table->rows.failed || table->label_lines.failed)
        return fail_memory(error);
    return IMGPRE_OK;
}

static enum imgpre_status drop_repeats(struct label_table *table, struct imgpre_error *error)
{
    struct label_row *rows = table->rows.data;
    size_t kept = 1;

    for (size_t i = 1; i < row_count(table); i++) {
        const struct label_row *last = &rows[kept - 1];

        if (compare_backwards(last, rows[i].name, rows[i].length) != 0)
            rows[kept++] = rows[i];
        else if (last->label != rows[i].label)
            return fail_at_line(error, table->path, rows[i].line,
                                "%.200s has the label '%.60s' here, and '%.60s' on line %u",
                                rows[i].name, name_set_at(&table->labels, rows[i].label),
                                name_set_at(&table->labels, last->label), (unsigned)last->line);
    }
    buffer_truncate(&table->rows, kept * sizeof *rows);
    return IMGPRE_OK;
}

enum imgpre_status label_table_read(struct label_table *table, const char *path,
                                    struct imgpre_error *error)
{
    table->path = path;
    TRY(label_file_read(path, add_row, table, error));
    if (row_count(table) == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: it holds no rows of labels", path);
    qsort(table->rows.data, row_count(table), sizeof(struct label_row), compare_rows);
    return drop_repeats(table, error);
}

static bool ends_in_path(const struct label_row *row, const char *name, size_t length)
{
    return row->length >= length && compare_endings(row, name, length) == 0 &&
           (row->length == length || rank(row->name[row->length - length - 1]) == 0);
}

/* The row with this name; else the rows that end in it, after more folders. */
static struct match search(const struct label_table *table, const char *name, size_t length)
{
    struct label_row *rows = table->rows.data;
    size_t low = 0;

    for (size_t high = row_count(table); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (compare_backwards(&rows[middle], name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == row_count(table) || !ends_in_path(&rows[low], name, length))
        return (struct match){ 0 };

    struct match match = { .row = &rows[low], .is_exact = rows[low].length == length };

    if (!match.is_exact && low + 1 < row_count(table) && ends_in_path(&rows[low + 1], name, length))
        match.rival = &rows[low + 1];
    return match;
}

static struct match match_name(const struct label_table *table, const char *name)
{
    const char *extension = path_extension(name);
    struct match whole = search(table, name, strlen(name));

    if (whole.is_exact)
        return whole;

    struct match stem = search(table, name, (size_t)(extension - name));
    struct match best = stem.is_exact || !whole.row ? stem : whole;

    for (const char *slash = name; !best.row && (slash = strchr(slash, '/'));) {
        slash++;
        best = search(table, slash, strlen(slash));
        if (!best.is_exact)
            best = search(table, slash, (size_t)(extension - slash));
        if (!best.is_exact)
            best = (struct match){ 0 };
    }
    best.is_exact = false;
    return best;
}

void label_table_note(struct label_table *table, const char *name)
{
    struct label_row *row = match_name(table, name).row;

    if (row && !row->claimant)
        row->claimant = name;
    else if (row && strcmp(row->claimant, name) != 0)
        row->is_contested = true;
}

enum imgpre_status label_table_check_first_row(const struct label_table *table,
                                               struct imgpre_error *error)
{
    const struct label_row *rows = table->rows.data;

    for (size_t i = 0; i < row_count(table); i++) {
        if (rows[i].line == table->unclear_line && !rows[i].claimant)
            return fail_at_line(error, table->path, rows[i].line,
                                "'%.200s' is no input, so this could be a header or a label; "
                                "start the file with the header name,label",
                                rows[i].name);
    }
    return IMGPRE_OK;
}

enum imgpre_status label_table_find(const struct label_table *table, const char *name,
                                    const struct label_row **row, struct imgpre_error *error)
{
    struct match match = match_name(table, name);

    if (!match.row)
        return fail(error, IMGPRE_ERR_DATA, "it has no label in %s%s", table->path,
                    table->has_other_encoding ? ", which is not UTF-8; save that as UTF-8" : "");
    if (match.rival)
        return fail_at_line(error, table->path, match.row->line,
                            "%.200s could mean it, and so could %.200s on line %u; use --root to "
                            "give the inputs their folders",
                            match.row->name, match.rival->name, (unsigned)match.rival->line);
    if (!match.is_exact && match.row->is_contested)
        return fail_at_line(error, table->path, match.row->line,
                            "%.200s fits several inputs; give it its folders and extension",
                            match.row->name);
    *row = match.row;
    return IMGPRE_OK;
}

void label_table_free(struct label_table *table)
{
    name_set_free(&table->labels);
    buffer_free(&table->label_lines);
    buffer_free(&table->rows);
    arena_free(&table->names);
}
