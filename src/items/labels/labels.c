#include "items/labels/labels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file_id.h"
#include "io/text/text_file.h"
#include "items/labels/class_folders.h"
#include "items/labels/label_survey.h"
#include "items/labels/packed_labels.h"

struct labels {
    const struct batch_options *options;
    struct class_list classes;

    struct label_table table; /* without a path, labels come from shards and folders */
    struct label_scheme scheme;

    struct packed_labels packed;
    struct name_set used; /* the classes that folders and shards name */
};

static enum imgpre_status read_table(struct labels *labels, struct imgpre_error *error)
{
    if (is_folder(labels->options->labels))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--labels: %.200s is a folder, not a table; for classes by folder give "
                    "'--labels dirs', and for boxes --annotations",
                    labels->options->labels);
    return label_table_read(&labels->table, labels->options, error);
}

static enum imgpre_status read_files(struct labels *labels, struct imgpre_error *error)
{
    const struct batch_options *options = labels->options;

    if (options->classes && options->label_type == LABEL_FLOAT)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--label-type float has no --classes");
    if (options->classes && is_folder(options->classes))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--classes: %.200s is a folder; give a file with one class a line, or an "
                    "earlier tensor's .json",
                    options->classes);
    if (options->classes)
        TRY(class_list_read(&labels->classes, options->classes, error));
    if (options->labels && strcmp(options->labels, "dirs") != 0)
        return read_table(labels, error);
    if (options->label_column)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--label-column needs a table as --labels");
    return IMGPRE_OK;
}

enum imgpre_status labels_open(struct labels **labels, const struct batch_options *options,
                               struct imgpre_error *error)
{
    struct labels *made = calloc(1, sizeof *made);

    *labels = NULL;
    if (!made)
        return fail_memory(error);
    made->options = options;
    made->scheme = (struct label_scheme){ options->label_type, &made->table, &made->classes };

    enum imgpre_status status = read_files(made, error);

    if (status == IMGPRE_OK)
        *labels = made;
    else
        labels_free(made);
    return status;
}

void labels_free(struct labels *labels)
{
    if (!labels)
        return;
    class_list_free(&labels->classes);
    label_table_free(&labels->table);
    packed_labels_free(&labels->packed);
    name_set_free(&labels->used);
    free(labels);
}

static bool has_packed_label(const struct member *member)
{
    return member && label_exists(&member->label);
}

static bool is_damage(const struct item *item)
{
    return item->member && item->member->is_damage;
}

bool has_packed_labels(const struct item_list *items)
{
    for (size_t i = 0; i < items->count; i++) {
        if (has_packed_label(item_list_at(items, i)->member))
            return true;
    }
    return items->piped.is_stream && has_packed_label(&items->piped.member);
}

void labels_warn_of_unused_rows(const struct labels *labels, const struct observer *observer)
{
    const struct label_table *table = &labels->table;
    const struct label_row *rows = table->rows.data;
    const struct label_row *first = NULL;
    size_t count = 0, unused = 0;

    for (size_t i = 0; i < label_table_row_count(table); i++) {
        bool is_used = rows[i].claimant || rows[i].was_found;

        count += is_used || rows[i].doubt == ROW_SURE;
        if (is_used || rows[i].doubt != ROW_SURE)
            continue;
        unused++;
        if (!first || rows[i].line < first->line)
            first = &rows[i];
    }
    if (first)
        observer_warn(observer, table->path,
                      "%zu of its %zu rows %s no image among the inputs, first %.200s on line %u",
                      unused, count, unused == 1 ? "has" : "have", first->name,
                      (unsigned)first->line);
}

/* A frame with no row of its own has its file's. */
static const char *name_in_table(const struct labels *labels, const struct item *item)
{
    return item->frame && label_table_has(&labels->table, item->name) ? item->name
                                                                      : item_file_name(item);
}

static enum imgpre_status settle_table(struct labels *labels, const struct item_list *items,
                                       const struct observer *observer, struct imgpre_error *error)
{
    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = item_list_at(items, i);

        if (!is_damage(item))
            TRY(label_table_note(&labels->table, name_in_table(labels, item), error));
    }
    TRY(label_survey(&labels->scheme, observer, error));
    if (!items->piped.is_stream)
        labels_warn_of_unused_rows(labels, observer);
    return IMGPRE_OK;
}

static enum imgpre_status note_used(struct labels *labels, const char *name,
                                    struct imgpre_error *error)
{
    size_t number;

    return name ? name_set_add(&labels->used, name, strlen(name), &number, error) : IMGPRE_OK;
}

static enum imgpre_status note_packed(struct labels *labels, const struct label *label,
                                      struct imgpre_error *error)
{
    const struct label_vector *vector = label->vector;

    TRY(packed_labels_note(&labels->packed, label, error));
    if (!labels->classes.path)
        return packed_labels_note_names(&labels->packed, label, error);
    for (size_t i = 0; vector && vector->names && i < vector->count; i++)
        TRY(note_used(labels, vector->names[i], error));
    return note_used(labels, label->class_name, error);
}

static enum imgpre_status note_items(struct labels *labels, const struct item_list *items,
                                     struct imgpre_error *error)
{
    const struct member *first = &items->piped.member;

    if (items->piped.is_stream && has_packed_label(first))
        return packed_labels_note(&labels->packed, &first->label, error);
    if (items->piped.is_stream && !labels->classes.path)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--labels dirs needs every class at the start, which a stream cannot "
                    "give; add --classes FILE, or name the archive as a file");

    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = item_list_at(items, i);

        if (has_packed_label(item->member))
            TRY(note_packed(labels, &item->member->label, error));
        else if (!is_damage(item))
            TRY(class_folders_note(&labels->used, item->name, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status labels_settle(struct labels *labels, const struct item_list *items,
                                 const struct observer *observer, struct imgpre_error *error)
{
    enum label_type asked = labels->options->label_type;

    if (labels->table.path)
        return settle_table(labels, items, observer, error);
    TRY(note_items(labels, items, error));
    if (asked != LABEL_CLASS && asked != labels->packed.type)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--label-type %s needs a table as --labels, or shards that were packed with it",
                    label_type_names[asked]);
    if (labels->classes.path && labels->packed.type == LABEL_FLOAT)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "these shards hold floats, which have no --classes");
    if (labels->classes.path)
        return class_list_settle(&labels->classes, &labels->used, observer, error);
    if (labels->packed.has_any)
        return packed_labels_list(&labels->packed, &labels->classes, error);
    return class_folders_list(&labels->used, items, &labels->classes, observer, error);
}

static enum imgpre_status find_in_table(const struct labels *labels, const char *name,
                                        struct arena *arena, struct label *label,
                                        struct imgpre_error *error)
{
    const struct label_table *table = &labels->table;
    const struct label_row *row;

    TRY(label_table_find(table, name, &row, error));

    const char *text = name_set_at(&table->labels, row->label);
    enum imgpre_status status = label_scheme_read(&labels->scheme, text, arena, label, error);

    if (status != IMGPRE_OK)
        error_at_line(error, table->path, row->line);
    return status;
}

static enum imgpre_status find(const struct labels *labels, const struct item *item,
                               struct arena *arena, struct label *label, struct imgpre_error *error)
{
    if (labels->table.path)
        return find_in_table(labels, name_in_table(labels, item), arena, label, error);
    if (has_packed_label(item->member))
        return packed_labels_read(&labels->packed, &labels->classes, &item->member->label, arena,
                                  label, error);
    if (!labels->options->labels)
        return IMGPRE_OK;
    if (labels->packed.type != LABEL_CLASS)
        return fail(error, IMGPRE_ERR_DATA, "it has no label, as it is not from a labelled shard");
    return class_folders_find(&labels->classes, item->name, label, error);
}

enum imgpre_status labels_find(const struct labels *labels, const struct item *item,
                               struct arena *arena, struct label *label, struct imgpre_error *error)
{
    *label = UNLABELLED;

    enum imgpre_status status = find(labels, item, arena, label, error);

    /* A folder that cannot be entered is listed as an item. */
    if (status != IMGPRE_OK && item->path && access(item->path, R_OK) != 0)
        return fail_errno(error, errno, NULL);
    return status;
}

enum label_type labels_type(const struct labels *labels)
{
    return labels->table.path ? labels->scheme.type : labels->packed.type;
}

size_t labels_width(const struct labels *labels)
{
    if (labels->table.path)
        return labels->scheme.width;
    return labels->classes.path ? class_list_count(&labels->classes) : labels->packed.width;
}

size_t labels_class_count(const struct labels *labels)
{
    return class_list_count(&labels->classes);
}

const char *labels_class_name(const struct labels *labels, size_t id)
{
    return class_list_name(&labels->classes, id);
}
