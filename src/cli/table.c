#include "cli/table.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/escape.h"
#include "base/size.h"

enum { GAP = 2, ROOM_FOR_A_NAME = 20, KEY_WIDTH = 10, LONGEST_VALUE = 8192 };

/* Lines that go to a file or a pipe are never broken. */
static int line_width(void)
{
    return terminal_is_live(stdout) ? terminal_width(stdout) : INT_MAX;
}

struct table table_of(const struct column *columns)
{
    struct table table = { .columns = columns };
    int needed = ROOM_FOR_A_NAME;

    for (; columns[table.last].width; table.last++)
        needed += columns[table.last].width + GAP;
    if (line_width() < needed)
        table.stacked_width = line_width();
    return table;
}

static void add_cell(struct buffer *out, const struct column *column, const char *text)
{
    buffer_printf(out, column->is_right_aligned ? "%*s%*s" : "%-*s%*s", column->width, text, GAP,
                  "");
}

void table_add_heading(struct buffer *out, const struct table *table)
{
    if (table->stacked_width)
        return;
    buffer_add_text(out, terminal_style(stdout, STYLE_BOLD));
    for (int i = 0; i < table->last; i++)
        add_cell(out, &table->columns[i], table->columns[i].title);
    buffer_printf(out, "%s%s\n", table->columns[table->last].title,
                  terminal_style(stdout, STYLE_PLAIN));
}

static void add_stacked_cells(struct buffer *out, const struct table *table,
                              const char *const *cells)
{
    int used = 0;

    for (int i = 0; i < table->last; i++) {
        const char *title = table->columns[i].title;
        char entry[80];
        int length = snprintf(entry, sizeof entry, "%*s%s%s%s", GAP, "", title ? title : "",
                              title ? " " : "", cells[i]);

        if (used > 0 && used + length > table->stacked_width) {
            buffer_add_char(out, '\n');
            used = 0;
        }
        buffer_add_text(out, entry);
        used += length;
    }
}

void table_add_row(struct buffer *out, const struct table *table, const char *const *cells,
                   enum style style)
{
    bool has_style = style != STYLE_PLAIN;

    if (table->stacked_width) {
        escape_for_terminal(out, cells[table->last]);
        buffer_add_char(out, '\n');
    }
    buffer_add_text(out, has_style ? terminal_style(stdout, style) : "");
    if (table->stacked_width)
        add_stacked_cells(out, table, cells);
    for (int i = 0; i < table->last && !table->stacked_width; i++)
        add_cell(out, &table->columns[i], cells[i]);
    buffer_add_text(out, has_style ? terminal_style(stdout, STYLE_PLAIN) : "");
    if (!table->stacked_width)
        escape_for_terminal(out, cells[table->last]);
    buffer_add_char(out, '\n');
}

static void add_wrapped(struct buffer *out, const char *text, int indent)
{
    size_t room = (size_t)max_int(line_width() - indent, 1);

    while (strlen(text) > room) {
        size_t end = room;

        while (end > 0 && text[end] != ' ')
            end--;
        if (end == 0)
            end = room + strcspn(text + room, " ");
        if (text[end] == '\0')
            break;
        buffer_printf(out, "%.*s\n%*s", (int)end, text, indent, "");
        text += end + 1;
    }
    buffer_printf(out, "%s\n", text);
}

void table_add_field(struct buffer *out, const char *key, const char *format, ...)
{
    char value[LONGEST_VALUE];
    struct buffer safe = { 0 };
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    escape_for_terminal(&safe, value);
    buffer_printf(out, "%s%-*s%s", terminal_style(stdout, STYLE_BOLD), KEY_WIDTH, key,
                  terminal_style(stdout, STYLE_PLAIN));
    add_wrapped(out, buffer_text(&safe), KEY_WIDTH);
    out->failed |= safe.failed;
    buffer_free(&safe);
}

enum imgpre_status print_buffer(struct buffer *text, struct imgpre_error *error)
{
    TRY(buffer_status(text, error));
    if (fwrite(buffer_text(text), 1, text->size, stdout) != text->size)
        return fail_errno(error, errno, "standard output");
    buffer_clear(text);
    return IMGPRE_OK;
}
