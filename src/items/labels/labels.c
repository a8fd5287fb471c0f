#include "items/labels/labels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/csv.h"
#include "io/text/text_file.h"
#include "items/labels/class_list.h"
#include "items/labels/label_file.h"
#include "items/labels/label_table.h"
#include "items/labels/packed_classes.h"

struct labels {
    struct label_table table; /* without a path, classes come from folders */
    struct class_list classes;
    struct name_set used; /* the class names that the folders or the table hold */
    bool are_integers;    /* the table's labels are, gaps aside */
    bool are_ids;
    bool has_notes;
    struct packed_classes packed;
    struct arena paths;
};

/* "NA" can be a class among names, but not among integers. */
static bool is_gap(const char *label, bool among_integers)
{
    return *label == '\0' || csv_is_word(label, "n/a") ||
           (among_integers &&
            (*label == '#' || strcmp(label, "-") == 0 || csv_is_word(label, "na nan null none ?")));
}

/* One stray word must not quietly turn a table's ids into class names. */
static enum imgpre_status judge_labels(struct labels *labels, struct imgpre_error *error)
{
    const struct label_table *table = &labels->table;
    const size_t *lines = table->label_lines.data;
    size_t integers = 0, words = 0, last_word = 0;

    for (size_t i = 0; i < table->labels.count; i++) {
        const char *label = name_set_at(&table->labels, i);
        int64_t value;

        if (label_as_integer(label, &value)) {
            integers++;
        } else if (!is_gap(label, true)) {
            words++;
            last_word = i;
        }
    }
    if (words == 1 && integers > 1 && !labels->classes.path)
        return fail_at_line(error, table->path, lines[last_word],
                            "'%.60s' is the only label that is not an integer; correct it, or "
                            "give --classes to make all labels class names",
                            name_set_at(&table->labels, last_word));
    labels->are_integers = integers > 0 && words == 0;
    return IMGPRE_OK;
}

/* Without letter case or a closing full stop. Single letters stay, as in a set of characters. */
static void fold_label(struct buffer *folded, const char *label)
{
    size_t length = strlen(label);
    size_t kept = length > 1 && label[length - 1] == '.' ? length - 1 : length;

    buffer_truncate(folded, 0);
    for (size_t i = 0; i < kept; i++) {
        bool is_capital = length > 1 && label[i] >= 'A' && label[i] <= 'Z';

        buffer_add_char(folded, is_capital ? label[i] - 'A' + 'a' : label[i]);
    }
}

/* "Cat" among many "cat" is more likely a slip than a class, and would shift every id. */
static enum imgpre_status refuse_lookalikes(const struct label_table *table, struct name_set *seen,
                                            struct buffer *folded, struct imgpre_error *error)
{
    const size_t *lines = table->label_lines.data;

    for (size_t i = 0; i < table->labels.count; i++) {
        size_t first;

        fold_label(folded, name_set_at(&table->labels, i));
        TRY(buffer_status(folded, error));
        TRY(name_set_add(seen, buffer_text(folded), folded->size, &first, error));
        if (first != i)
            return fail_at_line(error, table->path, lines[i],
                                "'%.60s' looks like '%.60s' on line %zu; spell them alike, or "
                                "give --classes if they are two classes",
                                name_set_at(&table->labels, i), name_set_at(&table->labels, first),
                                lines[first]);
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_spellings(const struct label_table *table,
                                          struct imgpre_error *error)
{
    struct name_set seen = { 0 };
    struct buffer folded = { 0 };
    enum imgpre_status status = refuse_lookalikes(table, &seen, &folded, error);

    name_set_free(&seen);
    buffer_free(&folded);
    return status;
}

static enum imgpre_status read_table(struct labels *labels, const char *path,
                                     struct imgpre_error *error)
{
    TRY(label_table_read(&labels->table, path, error));
    TRY(judge_labels(labels, error));
    if (!labels->are_integers && !labels->classes.path)
        TRY(check_spellings(&labels->table, error));

    labels->are_ids = labels->are_integers;
    for (size_t i = 0; i < labels->table.labels.count; i++) {
        const char *label = name_set_at(&labels->table.labels, i);
        size_t number;

        if (is_gap(label, labels->are_integers))
            continue;
        TRY(name_set_add(&labels->used, label, strlen(label), &number, error));
        /* Classes may be named by numbers, as folders often are. */
        if (name_set_find(&labels->classes.names, label, strlen(label), &number))
            labels->are_ids = false;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_files(struct labels *labels, const char *source,
                                     const char *class_file, struct imgpre_error *error)
{
    if (class_file) {
        class_file = arena_text(&labels->paths, class_file, strlen(class_file));
        TRY(class_file ? class_list_read(&labels->classes, class_file, error) : fail_memory(error));
    }
    if (strcmp(source, "dirs") == 0)
        return IMGPRE_OK;
    source = arena_text(&labels->paths, source, strlen(source));
    return source ? read_table(labels, source, error) : fail_memory(error);
}

enum imgpre_status labels_open(struct labels **labels, const char *source, const char *class_file,
                               struct imgpre_error *error)
{
    *labels = calloc(1, sizeof **labels);
    if (!*labels)
        return fail_memory(error);

    enum imgpre_status status = read_files(*labels, source, class_file, error);

    if (status != IMGPRE_OK) {
        labels_free(*labels);
        *labels = NULL;
    }
    return status;
}

void labels_free(struct labels *labels)
{
    if (!labels)
        return;
    label_table_free(&labels->table);
    class_list_free(&labels->classes);
    name_set_free(&labels->used);
    packed_classes_free(&labels->packed);
    arena_free(&labels->paths);
    free(labels);
}

bool labels_need_list(const struct labels *labels)
{
    return !labels->table.path && !labels->classes.path;
}

/* 0 if the name has no folder. */
static size_t first_folder_length(const char *name)
{
    const char *slash = strchr(name, '/');

    return slash && strncmp(name, "../", 3) != 0 ? (size_t)(slash - name) : 0;
}

enum imgpre_status labels_note(struct labels *labels, const char *name, struct imgpre_error *error)
{
    size_t length = first_folder_length(name);
    size_t number;

    labels->has_notes = true;
    if (labels->table.path)
        label_table_note(&labels->table, name);
    else if (length > 0)
        TRY(name_set_add(&labels->used, name, length, &number, error));
    return IMGPRE_OK;
}

bool labels_take_packed(const struct labels *labels)
{
    return !labels->table.path;
}

enum imgpre_status labels_note_packed(struct labels *labels, int64_t packed_id,
                                      const char *class_name, struct imgpre_error *error)
{
    size_t number;

    if (!labels->classes.path)
        return packed_classes_note(&labels->packed, packed_id, class_name, error);
    return class_name ? name_set_add(&labels->used, class_name, strlen(class_name), &number, error)
                      : IMGPRE_OK;
}

static enum imgpre_status refuse_few_classes(const struct labels *labels,
                                             struct imgpre_error *error)
{
    const char *table = labels->table.path;
    const char *only = labels->used.count ? name_set_at(&labels->used, 0) : NULL;

    if (table && !only)
        return fail(error, IMGPRE_ERR_DATA, "%s: every label is empty", table);
    if (table)
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: every label is '%.200s'; give --classes to say which id that has", table,
                    only);
    if (!only)
        return fail(error, IMGPRE_ERR_DATA,
                    "--labels dirs found no class folders; give the folder that holds them, as "
                    "the input or as --root");
    return fail(error, IMGPRE_ERR_DATA,
                "--labels dirs found only the class '%.200s'; give the folder that holds the "
                "class folders as --root (in an archive, as the input: data.zip/train), or give "
                "--classes",
                only);
}

enum imgpre_status labels_settle(struct labels *labels, struct imgpre_error *error)
{
    if (labels->classes.path) {
        class_list_confirm_heading(&labels->classes, &labels->used);
        return IMGPRE_OK;
    }
    if (labels->packed.has_any)
        return packed_classes_list(&labels->packed, &labels->classes, error);
    if (labels->are_ids)
        return IMGPRE_OK;
    if (labels->has_notes)
        TRY(label_table_check_first_row(&labels->table, error));
    if (labels->used.count < 2)
        return refuse_few_classes(labels, error);
    return class_list_sort(&labels->classes, &labels->used, error);
}

static enum imgpre_status check_id(const struct labels *labels, int64_t id,
                                   struct imgpre_error *error)
{
    size_t count = class_list_count(&labels->classes);

    if (labels->classes.path && (uint64_t)id >= count)
        return fail(error, IMGPRE_ERR_DATA,
                    "its label is %" PRId64 ", but the ids in %s are 0 to %zu", id,
                    labels->classes.path, count - 1);
    return IMGPRE_OK;
}

static enum imgpre_status label_to_id(const struct labels *labels, const char *label, int64_t *id,
                                      struct imgpre_error *error)
{
    if (is_gap(label, labels->are_integers))
        return fail(error, IMGPRE_ERR_DATA, "it has no label");
    if (!labels->are_ids || !label_as_integer(label, id))
        return class_list_find(&labels->classes, label, strlen(label), id, error);
    return check_id(labels, *id, error);
}

enum imgpre_status labels_find_packed(const struct labels *labels, int64_t packed_id,
                                      const char *class_name, int64_t *id,
                                      struct imgpre_error *error)
{
    size_t count = class_list_count(&labels->classes);
    /* A name may stand twice in a list, and then only the id tells which is meant. */
    bool agrees = !class_name || !labels->classes.path ||
                  ((uint64_t)packed_id < count &&
                   strcmp(class_list_name(&labels->classes, (size_t)packed_id), class_name) == 0);

    if (!agrees)
        return class_list_find(&labels->classes, class_name, strlen(class_name), id, error);
    *id = packed_id;
    return check_id(labels, packed_id, error);
}

enum imgpre_status labels_find(const struct labels *labels, const char *name, int64_t *id,
                               struct imgpre_error *error)
{
    const struct label_table *table = &labels->table;
    const struct label_row *row;

    if (!table->path && first_folder_length(name) == 0)
        return fail(error, IMGPRE_ERR_DATA, "it has no label, as it is in no class folder");
    if (!table->path)
        return class_list_find(&labels->classes, name, first_folder_length(name), id, error);
    TRY(label_table_find(table, name, &row, error));

    enum imgpre_status status =
        label_to_id(labels, name_set_at(&table->labels, row->label), id, error);

    if (status != IMGPRE_OK)
        error_at_line(error, table->path, row->line);
    return status;
}

size_t labels_class_count(const struct labels *labels)
{
    return class_list_count(&labels->classes);
}

const char *labels_class_name(const struct labels *labels, size_t id)
{
    return class_list_name(&labels->classes, id);
}
