/* Sorted backwards, all the names with one ending are neighbours, so one search finds them. */
#include "items/labels/label_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/size.h"
#include "io/text/json_file.h"
#include "io/text/text_file.h"
#include "io/text/unicode.h"

struct filler {
    struct label_table *table;
    bool keeps_spelling; /* a list of characters may tell apart two that Unicode calls equal */
};

struct match {
    struct label_row *row;
    const struct label_row *rival; /* a second row that fits as well */
    bool is_exact;
};

/* Windows writes backslashes. */
static bool is_slash(char character)
{
    return character == '/' || character == '\\';
}

/* Slashes sort before any other character. */
static int rank(char character)
{
    return is_slash(character) ? 0 : (uint8_t)character;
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

    if (difference == 0)
        difference = (a->doubt == ROW_HEADING) - (b->doubt == ROW_HEADING);
    return difference ? difference : (a->line > b->line) - (a->line < b->line);
}

static enum imgpre_status add_label(struct label_table *table, const char *label, uint32_t *number,
                                    struct imgpre_error *error)
{
    size_t found;

    TRY(buffer_status(&table->spare, error));
    TRY(name_set_add(&table->labels, label, strlen(label), &found, error));
    *number = (uint32_t)found;
    return IMGPRE_OK;
}

static enum imgpre_status add_row(void *context, const struct label_line *line,
                                  struct imgpre_error *error)
{
    const struct filler *filler = context;
    struct label_table *table = filler->table;
    const char *name = unicode_spell(line->name, UNICODE_COMPOSED, &table->spare);

    while (is_slash(name[0]) || (name[0] == '.' && is_slash(name[1])))
        name++;

    /* The limit on the file's size keeps these within 32 bits. */
    struct label_row row = {
        .name = arena_text(&table->names, name, strlen(name)),
        .length = (uint32_t)strlen(name),
        .line = (uint32_t)line->line,
        .doubt = (uint8_t)line->doubt,
    };

    table->has_other_encoding |= !utf8_is_valid(name);

    const char *label = filler->keeps_spelling
                            ? line->label
                            : unicode_spell(line->label, UNICODE_COMPOSED, &table->spare);

    TRY(add_label(table, label, &row.label, error));
    buffer_add(&table->rows, &row, sizeof row);
    return row.name ? buffer_status(&table->rows, error) : fail_memory(error);
}

/* Gives the first of `count` rows with one name the labels of them all. */
static enum imgpre_status join_labels(struct label_table *table, struct label_row *rows,
                                      size_t count, struct imgpre_error *error)
{
    buffer_truncate(&table->spare, 0);
    for (size_t i = 0; i < count && rows[i].doubt != ROW_HEADING; i++)
        buffer_printf(&table->spare, "%s%c", name_set_at(&table->labels, rows[i].label),
                      LABEL_PART_END);
    return add_label(table, buffer_text(&table->spare), &rows->label, error);
}

static enum imgpre_status refuse_repeat(const struct label_table *table,
                                        const struct label_row *first,
                                        const struct label_row *second, enum label_type type,
                                        struct imgpre_error *error)
{
    if (type != LABEL_CLASS)
        return fail_at_line(error, table->path, second->line,
                            "%.200s has other labels here than on line %u", second->name,
                            (unsigned)first->line);
    return fail_at_line(error, table->path, second->line,
                        "%.200s has the label '%.60s' here, and '%.60s' on line %u; keep one, or "
                        "give --label-type multi",
                        second->name, name_set_at(&table->labels, second->label),
                        name_set_at(&table->labels, first->label), (unsigned)first->line);
}

/* Leaves one row for each name. */
static enum imgpre_status merge_repeats(struct label_table *table, enum label_type type,
                                        struct imgpre_error *error)
{
    struct label_row *rows = table->rows.data;
    size_t count = label_table_row_count(table);
    size_t kept = 0;

    for (size_t first = 0, end; first < count; first = end) {
        struct label_row *row = &rows[first];
        const struct label_row *other = NULL;

        for (end = first + 1;
             end < count && compare_backwards(&rows[end], row->name, row->length) == 0; end++) {
            if (!other && rows[end].label != row->label && rows[end].doubt != ROW_HEADING)
                other = &rows[end];
        }
        if (other && (type != LABEL_MULTI || table->columns.count > 1))
            return refuse_repeat(table, row, other, type, error);
        if (other)
            TRY(join_labels(table, row, end - first, error));
        rows[kept++] = *row;
    }
    buffer_truncate(&table->rows, kept * sizeof *rows);
    return IMGPRE_OK;
}

/* A pipe has no extension, so the text decides, with the name's help where it is unsure. */
static bool is_json(const char *path, const char *text)
{
    bool is_named_so = path_ends_with(path, ".json") || path_ends_with(path, ".jsonl");

    return looks_like_json(text) || (is_named_so && strpbrk(text, "[{"));
}

static enum imgpre_status read_rows(const struct label_reader *reader, struct csv *csv,
                                    struct imgpre_error *error)
{
    const char *path = reader->path;

    TRY(text_file_read(path, TEXT_LIST_LIMIT, &csv->text, error));
    if (is_json(path, buffer_text(&csv->text)))
        return label_json_read(reader, buffer_text(&csv->text), error);
    TRY(csv_begin(csv, path, error));
    return label_cells_read(reader, csv, error);
}

enum imgpre_status label_table_read(struct label_table *table, const struct batch_options *options,
                                    struct imgpre_error *error)
{
    struct filler filler = { table, .keeps_spelling = options->classes != NULL };
    const struct label_reader reader = { .path = options->labels,
                                         .type = options->label_type,
                                         .chosen = options->label_column,
                                         .columns = &table->columns,
                                         .visit = add_row,
                                         .context = &filler };
    struct csv csv = { 0 };
    enum imgpre_status status = read_rows(&reader, &csv, error);

    table->path = reader.path;
    table->are_columns_chosen = reader.chosen != NULL;
    csv_close(&csv);
    TRY(status);
    if (label_table_row_count(table) == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: it holds no rows of labels", table->path);
    qsort(table->rows.data, label_table_row_count(table), sizeof(struct label_row), compare_rows);
    return merge_repeats(table, reader.type, error);
}

static bool ends_in_path(const struct label_row *row, const char *name, size_t length)
{
    return row->length >= length && compare_endings(row, name, length) == 0 &&
           (row->length == length || is_slash(row->name[row->length - length - 1]));
}

/* The row with this name; else the rows that end in it, after more folders. */
static struct match search(const struct label_table *table, const char *name, size_t length)
{
    struct label_row *rows = table->rows.data;
    size_t low = 0;

    for (size_t high = label_table_row_count(table); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (compare_backwards(&rows[middle], name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == label_table_row_count(table) || !ends_in_path(&rows[low], name, length))
        return (struct match){ 0 };

    struct match match = { .row = &rows[low], .is_exact = rows[low].length == length };

    if (!match.is_exact && low + 1 < label_table_row_count(table) &&
        ends_in_path(&rows[low + 1], name, length))
        match.rival = &rows[low + 1];
    return match;
}

/* In turn: the name, its stem, rows with more folders, and rows with fewer. */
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

enum imgpre_status label_table_note(struct label_table *table, const char *name,
                                    struct imgpre_error *error)
{
    struct label_row *row =
        match_name(table, unicode_spell(name, UNICODE_COMPOSED, &table->spare)).row;

    if (row && !row->claimant)
        row->claimant = name;
    else if (row && strcmp(row->claimant, name) != 0)
        row->is_contested = true;
    return buffer_status(&table->spare, error);
}

enum imgpre_status label_table_find(const struct label_table *table, const char *name,
                                    const struct label_row **row, struct imgpre_error *error)
{
    struct buffer spare = { 0 };
    struct match match = match_name(table, unicode_spell(name, UNICODE_COMPOSED, &spare));
    enum imgpre_status status = buffer_status(&spare, error);

    buffer_free(&spare);
    TRY(status);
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
    match.row->was_found = true;
    *row = match.row;
    return IMGPRE_OK;
}

bool label_table_has(const struct label_table *table, const char *name)
{
    struct buffer spare = { 0 };
    bool has_row = match_name(table, unicode_spell(name, UNICODE_COMPOSED, &spare)).row != NULL;

    buffer_free(&spare);
    return has_row;
}

void label_table_free(struct label_table *table)
{
    name_set_free(&table->labels);
    name_set_free(&table->columns);
    buffer_free(&table->spare);
    buffer_free(&table->rows);
    arena_free(&table->names);
}
