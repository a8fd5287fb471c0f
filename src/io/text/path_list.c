#include "io/text/path_list.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "io/text/csv.h"
#include "io/text/text_file.h"
#include "io/text/unicode.h"

#define FULL_PATH_WORDS "path paths filepath fullpath fullname imagepath"

static const char path_words[] =
    FULL_PATH_WORDS " file files filename filenames image images imagename name";

struct list {
    struct csv csv;
    struct buffer line, spelling;
    path_visitor *visit;
    void *context;
};

static bool exists(const char *path)
{
    struct stat facts;

    return lstat(path, &facts) == 0;
}

static const char *copy_line(struct list *list, const char *at)
{
    buffer_truncate(&list->line, 0);
    buffer_add(&list->line, at, strcspn(at, "\n"));
    return buffer_text(&list->line);
}

static bool names_path_column(const struct csv *csv)
{
    return csv->separator != ' ' && csv_find_word(csv, 0, path_words) != CSV_NO_COLUMN;
}

/* Even if its file is gone, which must then be heard of. */
static bool is_path(const char *line)
{
    return exists(line) || (*path_extension(line) && !strchr(line, ' '));
}

/* Whether a line above the next row is a path, which no title or header is. */
static bool has_passed_a_path(struct list *list)
{
    for (const char *at = list->csv.first.at; at < list->csv.next.at; at += strcspn(at, "\n") + 1) {
        if (is_path(copy_line(list, at)))
            return true;
    }
    return false;
}

/* Moves past the header and any title above it. Gives the column that holds the paths. */
static size_t skip_heading(struct list *list)
{
    struct csv *csv = &list->csv;

    if (csv_find_header(csv, names_path_column) && !has_passed_a_path(list)) {
        size_t column = csv_find_word(csv, 0, FULL_PATH_WORDS);

        return column != CSV_NO_COLUMN ? column : csv_find_word(csv, 0, path_words);
    }

    csv_rewind(csv, CSV_ONE_COLUMN);
    for (int row = 0; row < CSV_HEADING_ROWS && csv_next(csv) && !exists(csv_cell(csv, 0)); row++) {
        if (names_path_column(csv) && !has_passed_a_path(list))
            return 0;
    }
    csv_rewind(csv, CSV_ONE_COLUMN);
    return 0;
}

/* Lines that the table reader passed over may still be paths, such as "# 1.jpg". */
static enum imgpre_status visit_existing(struct list *list, const char *at, const char *end,
                                         struct imgpre_error *error)
{
    for (; at < end; at += strcspn(at, "\n") + 1) {
        if (*at != '\n' && exists(copy_line(list, at)))
            TRY(list->visit(list->context, buffer_text(&list->line), error));
    }
    return IMGPRE_OK;
}

static bool may_be_spelled_otherwise(const char *path)
{
    while (*path && *path != '\\' && (uint8_t)*path < 0x80)
        path++;
    return *path != '\0';
}

/* A list from Windows has backslashes for slashes, and a Mac's names may be decomposed. */
static const char *respell(struct list *list, const char *path)
{
    const char *with_slashes = copy_line(list, path);

    for (char *at = list->line.data; at && (at = strchr(at, '\\'));)
        *at = '/';
    if (exists(with_slashes))
        return with_slashes;
    for (enum unicode_form form = UNICODE_COMPOSED; form <= UNICODE_DECOMPOSED; form++) {
        const char *spelled = unicode_spell(with_slashes, form, &list->spelling);

        if (exists(spelled))
            return spelled;
    }
    return path;
}

static enum imgpre_status visit_rows(struct list *list, struct imgpre_error *error)
{
    struct csv *csv = &list->csv;
    size_t column = skip_heading(list);
    const char *unread = csv->next.at;

    for (; csv_next(csv); unread = csv->next.at) {
        TRY(visit_existing(list, unread, csv->row.at, error));

        const char *line = copy_line(list, csv->row.at);
        const char *path = csv_cell(csv, column);

        TRY(buffer_status(&list->line, error));
        if (strcmp(line, path) != 0 && exists(line))
            path = line;
        else if (may_be_spelled_otherwise(path) && !exists(path))
            path = respell(list, path);
        TRY(buffer_status(&list->spelling, error));
        if (*path == '\0')
            return fail_at_line(error, csv->path, csv->row.line, "the row has no path");
        TRY(list->visit(list->context, path, error));
    }
    TRY(csv_status(csv, error));
    TRY(visit_existing(list, unread, csv->next.at, error));
    return buffer_status(&list->line, error);
}

static enum imgpre_status read_lines(const char *path, path_visitor *visit, void *context,
                                     struct imgpre_error *error)
{
    struct list list = { .visit = visit, .context = context };
    enum imgpre_status status = csv_open(&list.csv, path, TEXT_LIST_LIMIT, error);

    if (status == IMGPRE_OK)
        status = visit_rows(&list, error);
    csv_close(&list.csv);
    buffer_free(&list.line);
    buffer_free(&list.spelling);
    return status;
}

static enum imgpre_status read_nul_separated(const char *path, path_visitor *visit, void *context,
                                             struct imgpre_error *error)
{
    struct buffer bytes = { 0 };
    enum imgpre_status status = text_file_read_raw(path, TEXT_LIST_LIMIT, &bytes, error);
    const char *text = buffer_text(&bytes);

    if (status == IMGPRE_OK && strlen(text) == bytes.size && strchr(text, '\n') && !exists(text))
        status = fail(error, IMGPRE_ERR_DATA, "%s: it holds lines and no NUL; leave out -0",
                      text_file_name(path));
    for (size_t at = 0; status == IMGPRE_OK && at < bytes.size; at += strlen(text + at) + 1) {
        if (text[at])
            status = visit(context, text + at, error);
    }
    buffer_free(&bytes);
    return status;
}

enum imgpre_status path_list_read(const char *path, bool nul_separated, path_visitor *visit,
                                  void *context, struct imgpre_error *error)
{
    if (strcmp(path, "-") == 0)
        path = NULL;
    if (nul_separated)
        return read_nul_separated(path, visit, context, error);
    return read_lines(path, visit, context, error);
}
