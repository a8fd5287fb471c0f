#include "items/labels/label_survey.h"

#include <string.h>

#include "base/size.h"
#include "io/text/decimal.h"
#include "io/text/text_file.h"
#include "items/labels/class_slips.h"

struct survey {
    struct label_scheme *scheme;
    const char *path;
    const struct observer *observer;
    struct imgpre_error *error;

    size_t *first_lines; /* of each of the table's labels; 0 if no row of data has it */
    struct used_classes used;
    struct decimal_marks marks;
    struct arena memory, scratch;

    /* Under --label-type float or multi. */
    size_t widest_line, narrow_line, narrowest;
    size_t other_line; /* of a part that is no flag */
    size_t zero_line, minus_line;
};

static enum imgpre_status find_first_lines(struct survey *survey)
{
    const struct label_table *table = survey->scheme->table;
    const struct label_row *rows = table->rows.data;

    survey->first_lines = arena_zalloc(&survey->memory, table->labels.count, sizeof(size_t));
    if (!survey->first_lines)
        return fail_memory(survey->error);
    for (size_t i = 0; i < label_table_row_count(table); i++) {
        size_t *first = &survey->first_lines[rows[i].label];

        if (label_row_counts(&rows[i]) && (*first == 0 || rows[i].line < *first))
            *first = rows[i].line;
    }
    return IMGPRE_OK;
}

/* The first mark that any label has, since a name may hold the later ones. */
static char choose_separator(const struct survey *survey)
{
    static const char marks[] = { LABEL_PART_END, '|', ';', ',', '\0' };
    const struct label_scheme *scheme = survey->scheme;
    const char *best = marks + strlen(marks);

    for (size_t i = 0; i < scheme->table->labels.count; i++) {
        const char *text = name_set_at(&scheme->table->labels, i);
        const char *mark = marks;
        double value;

        if (!survey->first_lines[i] || class_list_has(scheme->classes, text) ||
            (scheme->type == LABEL_FLOAT && decimal_parse(text, &value)))
            continue;
        while (mark < best && !strchr(text, *mark))
            mark++;
        best = mark;
    }
    return *best ? *best : ' ';
}

typedef enum imgpre_status parts_visitor(struct survey *survey, struct label_parts parts,
                                         size_t line);

static enum imgpre_status visit_labels(struct survey *survey, parts_visitor *visit)
{
    const struct label_scheme *scheme = survey->scheme;

    for (size_t i = 0; i < scheme->table->labels.count; i++) {
        const char *text = name_set_at(&scheme->table->labels, i);
        struct label_parts parts = { &text, 1 };
        size_t line = survey->first_lines[i];
        enum imgpre_status status = IMGPRE_OK;

        if (line == 0)
            continue;
        arena_reset(&survey->scratch);
        if (scheme->type != LABEL_CLASS)
            status = label_scheme_split(scheme, text, &survey->scratch, &parts, survey->error);
        if (status == IMGPRE_OK)
            status = visit(survey, parts, line);
        if (status != IMGPRE_OK) {
            error_at_line(survey->error, survey->path, line);
            return status;
        }
    }
    return IMGPRE_OK;
}

static void note_width(struct survey *survey, struct label_parts parts, size_t line)
{
    if (parts.count == 0 || (parts.count == 1 && label_is_gap(parts.at[0], true)))
        return;
    if (parts.count > survey->scheme->width) {
        survey->scheme->width = parts.count;
        survey->widest_line = line;
    }
    if (!survey->narrow_line || parts.count < survey->narrowest) {
        survey->narrowest = parts.count;
        survey->narrow_line = line;
    }
}

static enum imgpre_status check_widths(const struct survey *survey)
{
    if (survey->scheme->width == 0)
        return fail(survey->error, IMGPRE_ERR_DATA, "%s: every label is empty", survey->path);
    if (survey->narrowest == survey->scheme->width)
        return IMGPRE_OK;
    return fail_at_line(survey->error, survey->path, survey->narrow_line,
                        "the count of values is %zu here, and %zu on line %zu", survey->narrowest,
                        survey->scheme->width, survey->widest_line);
}

static enum imgpre_status note_floats(struct survey *survey, struct label_parts parts, size_t line)
{
    note_width(survey, parts, line);
    for (size_t i = 0; i < parts.count; i++) {
        double value;

        if (decimal_parse(parts.at[i], &value))
            decimal_marks_note(&survey->marks, parts.at[i], line);
        else if (!label_is_gap(parts.at[i], true))
            return fail(survey->error, IMGPRE_ERR_DATA, "'%.60s' is not a finite number",
                        parts.at[i]);
    }
    return IMGPRE_OK;
}

/*
 * Prices such as "250 000" or "1.250,5" would pass for two values each, unless some label cannot be
 * one number with this mark between its thousands.
 */
static enum imgpre_status refuse_grouped_digits(const struct survey *survey, char thousands_mark)
{
    const struct label_scheme *scheme = survey->scheme;
    const struct name_set *labels = &scheme->table->labels;
    size_t grouped = SIZE_MAX;

    for (size_t i = 0; i < labels->count; i++) {
        const char *text = name_set_at(labels, i);
        double value;

        if (!survey->first_lines[i] || !strchr(text, scheme->separator))
            continue;
        if (decimal_is_grouped(text, thousands_mark))
            grouped = min_size(grouped, i);
        else if (thousands_mark == scheme->separator || !decimal_parse(text, &value))
            return IMGPRE_OK;
    }
    if (grouped == SIZE_MAX)
        return IMGPRE_OK;
    return fail_at_line(survey->error, survey->path, survey->first_lines[grouped],
                        "'%.60s' could be one number or several; write no thousands separators, "
                        "or put a list in brackets",
                        name_set_at(labels, grouped));
}

static enum imgpre_status survey_floats(struct survey *survey)
{
    char separator = survey->scheme->separator;

    if (separator == ',' || separator == ' ')
        TRY(refuse_grouped_digits(survey, separator));
    if (separator == ',')
        TRY(refuse_grouped_digits(survey, '.'));
    TRY(visit_labels(survey, note_floats));
    TRY(check_widths(survey));
    return decimal_marks_check(&survey->marks, survey->path, survey->error);
}

static void keep_first(size_t *first_line, size_t line)
{
    if (*first_line == 0)
        *first_line = line;
}

static enum imgpre_status note_flags(struct survey *survey, struct label_parts parts, size_t line)
{
    note_width(survey, parts, line);
    for (size_t i = 0; i < parts.count; i++) {
        int64_t flag;

        if (!label_as_flag(parts.at[i], &flag)) {
            if (!label_is_gap(parts.at[i], true))
                keep_first(&survey->other_line, line);
        } else if (flag != 1) {
            keep_first(flag == 0 ? &survey->zero_line : &survey->minus_line, line);
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status settle_flags(struct survey *survey)
{
    struct label_scheme *scheme = survey->scheme;
    const struct name_set *columns = &scheme->table->columns;
    struct class_list *classes = scheme->classes;

    TRY(check_widths(survey));
    if (survey->zero_line && survey->minus_line)
        return fail_at_line(survey->error, survey->path, survey->minus_line,
                            "-1 stands here, and 0 on line %zu, but a class is only there or not; "
                            "--label-type float keeps all three values",
                            survey->zero_line);
    scheme->are_flags = true;
    scheme->are_ids = columns->count != scheme->width;
    if (!scheme->are_ids && !classes->path) {
        for (size_t i = 0; i < columns->count; i++)
            TRY(class_list_add(classes, name_set_at(columns, i), survey->error));
    }
    TRY(class_list_settle(classes, columns, survey->observer, survey->error));
    if (classes->path && scheme->are_ids && class_list_count(classes) != scheme->width)
        return fail(survey->error, IMGPRE_ERR_DATA, "%s: a label has %zu flags, and %s %zu classes",
                    survey->path, scheme->width, classes->path, class_list_count(classes));
    if (classes->path)
        scheme->width = class_list_count(classes);
    return IMGPRE_OK;
}

static enum imgpre_status note_classes(struct survey *survey, struct label_parts parts, size_t line)
{
    for (size_t i = 0; i < parts.count; i++) {
        if (!label_is_gap(parts.at[i], false))
            TRY(used_classes_add(&survey->used, parts.at[i], line, survey->error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status widen_to_highest_id(struct survey *survey)
{
    struct label_scheme *scheme = survey->scheme;

    for (size_t i = 0; i < survey->used.names.count; i++) {
        const char *name = name_set_at(&survey->used.names, i);
        int64_t id;

        if (!label_as_integer(name, &id))
            continue;
        if (id < 0 || id >= LABEL_WIDTH_LIMIT)
            return fail_at_line(survey->error, survey->path, used_classes_line(&survey->used, i),
                                "the id %s is not from 0 to %d; give --classes to number the "
                                "classes anew",
                                name, LABEL_WIDTH_LIMIT - 1);
        scheme->width = max_size(scheme->width, (size_t)id + 1);
    }
    return IMGPRE_OK;
}

static enum imgpre_status count_classes(struct survey *survey)
{
    struct label_scheme *scheme = survey->scheme;

    scheme->width = class_list_count(scheme->classes);
    if (scheme->are_ids && !scheme->classes->path)
        TRY(widen_to_highest_id(survey));
    if (scheme->width > LABEL_WIDTH_LIMIT)
        return fail(survey->error, IMGPRE_ERR_LIMIT,
                    "%s: its %zu classes are past the limit of %d for --label-type multi",
                    survey->path, scheme->width, LABEL_WIDTH_LIMIT);
    return IMGPRE_OK;
}

/* Whether a row in doubt, if it were data, would add a class and so change the others' results. */
static bool would_add_class(struct survey *survey, const char *text)
{
    const struct label_scheme *scheme = survey->scheme;
    struct label label;

    if (scheme->classes->path || label_is_gap(text, scheme->are_numbers))
        return false;
    if (scheme->are_ids && (scheme->type == LABEL_CLASS || !strchr("0123456789[", *text)))
        return false;
    arena_reset(&survey->scratch);
    return label_scheme_read(scheme, text, &survey->scratch, &label, NULL) != IMGPRE_OK;
}

static enum imgpre_status refuse_unclear_rows(struct survey *survey)
{
    const struct label_table *table = survey->scheme->table;
    const struct label_row *rows = table->rows.data;

    for (const struct label_row *row = rows; row < rows + label_table_row_count(table); row++) {
        if (row->doubt == ROW_UNCLEAR && !row->claimant &&
            would_add_class(survey, name_set_at(&table->labels, row->label)))
            return fail_at_line(survey->error, survey->path, row->line,
                                "'%.200s' is no input, so this could be a header, a note or a "
                                "label; delete the line, or give --classes",
                                row->name);
    }
    return IMGPRE_OK;
}

static enum imgpre_status survey_classes(struct survey *survey)
{
    struct label_scheme *scheme = survey->scheme;
    struct used_classes *used = &survey->used;
    struct class_list *classes = scheme->classes;

    TRY(visit_labels(survey, note_classes));
    TRY(class_list_settle(classes, &used->names, survey->observer, survey->error));
    TRY(judge_numbers(used, classes, &scheme->are_numbers, &scheme->are_ids, survey->error));
    if (!classes->path && !scheme->are_ids) {
        TRY(check_class_names(used, survey->observer, survey->error));
        TRY(class_list_sort(classes, &used->names, survey->error));
    }
    if (scheme->type == LABEL_MULTI)
        TRY(count_classes(survey));
    TRY(refuse_unclear_rows(survey));
    if (classes->path || scheme->are_ids || used->names.count > 1)
        return IMGPRE_OK;
    if (used->names.count == 0)
        return fail(survey->error, IMGPRE_ERR_DATA, "%s: every label is empty", survey->path);
    return fail(survey->error, IMGPRE_ERR_DATA,
                "%s: every label is '%.200s'; give --classes to say which id that has",
                survey->path, name_set_at(&used->names, 0));
}

/* "0 1 1" cannot be ids, which do not repeat; nor can a table in which all have both 0 and 1. */
static enum imgpre_status survey_multi(struct survey *survey)
{
    const struct label_table *table = survey->scheme->table;

    TRY(visit_labels(survey, note_flags));
    if (!survey->other_line && (survey->scheme->width > 2 || survey->narrowest == 2))
        return settle_flags(survey);
    if (table->columns.count > 1 && !table->are_columns_chosen)
        return fail_at_line(survey->error, survey->path, max_size(survey->other_line, 1),
                            "not all of these cells are 0 or 1; say with --label-column which "
                            "columns hold the labels");
    return survey_classes(survey);
}

static enum imgpre_status survey_table(struct survey *survey)
{
    struct label_scheme *scheme = survey->scheme;

    TRY(find_first_lines(survey));
    if (scheme->type == LABEL_CLASS)
        return survey_classes(survey);
    scheme->separator = choose_separator(survey);
    return scheme->type == LABEL_FLOAT ? survey_floats(survey) : survey_multi(survey);
}

enum imgpre_status label_survey(struct label_scheme *scheme, const struct observer *observer,
                                struct imgpre_error *error)
{
    const char *path = scheme->table->path;
    struct survey survey = { scheme, path, observer, error, .used.path = path };
    enum imgpre_status status = survey_table(&survey);

    used_classes_free(&survey.used);
    arena_free(&survey.memory);
    arena_free(&survey.scratch);
    return status;
}
