#include "cli/prose.h"

#include <string.h>

#include "base/size.h"
#include "cli/passage.h"
#include "cli/terminal.h"

enum { WIDEST_TEXT = 100, NARROW_INDENT = 8 };

static int text_width(void)
{
    return clamp_int(terminal_width(stdout) - 1, 20, WIDEST_TEXT);
}

/* Prints `length` bytes from `column` on, breaking lines between words. */
static void print_wrapped(const char *text, size_t length, int column, int indent)
{
    const char *end = text + length;
    int width = text_width();
    bool is_first = true;

    for (text += strspn(text, " "); text < end; text += strspn(text, " ")) {
        int word = (int)strcspn(text, " \n");

        if (!is_first && column + 1 + word > width)
            column = printf("\n%*s", indent, "") - 1;
        else if (!is_first)
            column += printf(" ");
        column += printf("%.*s", word, text);
        text += word;
        is_first = false;
        if (text < end && *text == '\n')
            text++;
    }
    putchar('\n');
}

void print_description(const char *text)
{
    struct passage passage;

    while (next_passage(&text, &passage)) {
        if (passage.is_kept)
            printf("%.*s\n", (int)passage.length, passage.text);
        else
            print_wrapped(passage.text, passage.length, 0, 0);
    }
}

void print_indented(const char *text)
{
    print_wrapped(text, strlen(text), printf("  "), 2);
}

void print_heading(const char *title)
{
    printf("\n%s%s:%s\n", terminal_style(stdout, STYLE_BOLD), title,
           terminal_style(stdout, STYLE_PLAIN));
}

void print_entry(const char *term, const char *meaning, int indent)
{
    int column = printf("  %s", term);

    if (text_width() < 2 * indent + 8)
        indent = NARROW_INDENT;
    if (column + 2 > indent)
        column = printf("\n") - 1;
    printf("%*s", indent - column, "");
    print_wrapped(meaning, strlen(meaning), indent, indent);
}
