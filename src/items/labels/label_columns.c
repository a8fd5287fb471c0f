#include "items/labels/label_columns.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"

struct choice {
    const struct label_reader *reader;
    struct headings headings;
    struct buffer *columns;
};

const char *const name_column_words[] = {
    "path paths filepath fullpath relativepath relpath imagepath imgpath",
    "file files filename filenames fname imagefile imagefilename imagename imgname",
    "image images img photo picture",
    "name names imageid imgid",
    "id key",
    NULL,
};
const char *const label_column_words[] = {
    "label labels",
    "labelid labelindex classid classindex classidx categoryid target",
    "class classes classname labelname category categoryname",
    "species breed diagnosis tag type y",
    "tags",
    NULL,
};

bool is_column_word(const char *cell, const char *const *words)
{
    while (*words && !csv_is_word(cell, *words))
        words++;
    return *words != NULL;
}

/* The first two columns that have the surest word; CSV_NO_COLUMN where there are fewer. */
static void find_surest(struct headings headings, const char *const *words, size_t found[2])
{
    size_t count = 0;

    found[0] = found[1] = CSV_NO_COLUMN;
    for (; *words && count == 0; words++) {
        for (size_t i = 0; i < headings.count && count < 2; i++) {
            if (csv_is_word(headings.names[i], *words))
                found[count++] = i;
        }
    }
}

enum imgpre_status find_name_column(struct headings headings, size_t *column,
                                    struct imgpre_error *error)
{
    size_t found[2];

    find_surest(headings, name_column_words, found);
    *column = found[0];
    if (found[0] == CSV_NO_COLUMN)
        return fail(error, IMGPRE_ERR_DATA, "nothing here is called 'file_name', 'path' or 'name'");
    if (found[1] != CSV_NO_COLUMN)
        return fail(error, IMGPRE_ERR_DATA,
                    "both '%.60s' and '%.60s' could hold the names; call only one of them 'path'",
                    headings.names[found[0]], headings.names[found[1]]);
    return IMGPRE_OK;
}

static enum imgpre_status take_column(const struct choice *choice, size_t column,
                                      struct imgpre_error *error)
{
    const char *name = choice->headings.names[column];
    size_t known = choice->reader->columns->count;
    size_t number;

    TRY(name_set_add(choice->reader->columns, name, strlen(name), &number, error));
    if (number < known)
        return fail(error, IMGPRE_ERR_DATA, "two columns are called '%.60s'", name);
    if (known > 0 && choice->reader->type == LABEL_CLASS)
        return fail(error, IMGPRE_ERR_DATA,
                    "a class comes from one column; for more, give --label-type float or multi");
    buffer_add(choice->columns, &column, sizeof column);
    return buffer_status(choice->columns, error);
}

static enum imgpre_status take_named(const struct choice *choice, const char *name,
                                     struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = name };
    size_t size_before = choice->columns->size;

    for (size_t i = 0; i < choice->headings.count; i++) {
        suggestion_offer(&nearest, choice->headings.names[i]);
        if (strcmp(choice->headings.names[i], name) == 0)
            TRY(take_column(choice, i, error));
    }
    if (choice->columns->size > size_before)
        return IMGPRE_OK;
    for (size_t i = 0; i < choice->headings.count; i++) {
        if (strcasecmp(choice->headings.names[i], name) == 0)
            return take_column(choice, i, error);
    }
    if (nearest.best)
        return fail(error, IMGPRE_ERR_DATA, "no column is called '%.60s'; did you mean '%.60s'?",
                    name, nearest.best);
    return fail(error, IMGPRE_ERR_DATA, "no column is called '%.60s'", name);
}

static enum imgpre_status take_chosen(const struct choice *choice, struct imgpre_error *error)
{
    for (const char *rest = choice->reader->chosen;; rest++) {
        char name[256];

        rest += strspn(rest, " ");
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, ","), rest);
        TRY(take_named(choice, name, error));
        rest = strchr(rest, ',');
        if (!rest)
            return IMGPRE_OK;
    }
}

/* One column of floats, or a column of flags for each class. An index has no heading. */
static enum imgpre_status take_the_rest(const struct choice *choice, size_t name_column,
                                        struct imgpre_error *error)
{
    enum label_type type = choice->reader->type;

    for (size_t i = 0; i < choice->headings.count && type != LABEL_CLASS; i++) {
        const char *name = choice->headings.names[i];

        if (i != name_column && *name && !is_column_word(name, name_column_words))
            TRY(take_column(choice, i, error));
    }

    size_t count = choice->reader->columns->count;

    if (count == 1 || (count > 1 && type == LABEL_MULTI))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_DATA,
                "nothing here is called 'label'; say with --label-column what holds the labels");
}

enum imgpre_status find_label_columns(const struct label_reader *reader, struct headings headings,
                                      size_t name_column, struct buffer *columns,
                                      struct imgpre_error *error)
{
    const struct choice choice = { reader, headings, columns };
    size_t found[2];

    if (reader->chosen)
        return take_chosen(&choice, error);
    find_surest(headings, label_column_words, found);
    if (found[1] != CSV_NO_COLUMN)
        return fail(error, IMGPRE_ERR_DATA,
                    "both '%.60s' and '%.60s' could hold the labels; choose with --label-column",
                    headings.names[found[0]], headings.names[found[1]]);
    return found[0] != CSV_NO_COLUMN ? take_column(&choice, found[0], error)
                                     : take_the_rest(&choice, name_column, error);
}
