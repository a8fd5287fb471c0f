#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/number.h"

enum { USUAL_WIDTH = 80, LONGEST_MESSAGE = 8192 };

bool terminal_is_live(FILE *stream)
{
    const char *kind = getenv("TERM");

    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

int terminal_width(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    struct winsize size;
    uint64_t width;

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        return size.ws_col;
    if (columns && number_parse_unsigned(columns, &width) && width > 0 && width <= UINT16_MAX)
        return (int)width;
    return USUAL_WIDTH;
}

const char *terminal_style(FILE *stream, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
        [STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
    };
    const char *no_color = getenv("NO_COLOR");

    return terminal_is_live(stream) && !(no_color && *no_color) ? codes[style] : "";
}

void print_escaped(FILE *stream, const char *text)
{
    struct buffer safe = { 0 };

    escape_for_terminal(&safe, text);
    fputs(safe.failed ? "(out of memory)" : buffer_text(&safe), stream);
    buffer_free(&safe);
}

static void say_list(enum style style, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

static void say_list(enum style style, const char *format, va_list arguments)
{
    char message[LONGEST_MESSAGE];
    bool has_style = style != STYLE_PLAIN;

    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%simgpre:%s ", has_style ? terminal_style(stderr, style) : "",
            has_style ? terminal_style(stderr, STYLE_PLAIN) : "");
    print_escaped(stderr, message);
    fputc('\n', stderr);
    fflush(stderr);
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(STYLE_PLAIN, format, arguments);
    va_end(arguments);
}

void say_in_style(enum style style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(style, format, arguments);
    va_end(arguments);
}

enum imgpre_status refuse_terminal(const char *path, struct imgpre_error *error)
{
    bool is_standard_output = !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;

    if (is_standard_output && isatty(STDOUT_FILENO))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "will not write binary data to a terminal; add -o FILE, -o FOLDER/ or a pipe");
    return IMGPRE_OK;
}
