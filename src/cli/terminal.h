/* Text for people: messages, colour and width. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>

#include "base/buffer.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };

/* True for a terminal that can redraw a line. */
bool terminal_is_live(FILE *stream);

/* In columns: the terminal's, else COLUMNS, else 80. */
int terminal_width(FILE *stream);

/* The code that starts a style; empty unless `stream` is a terminal and NO_COLOR is unset. */
const char *terminal_style(FILE *stream, enum style style);

/* Prints text that may hold any bytes, such as a file's name. */
void print_escaped(FILE *stream, const char *text);

/* Prints "imgpre: MESSAGE" to stderr, with control codes made harmless. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_in_style(enum style style, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails if binary output to `path` (NULL or "-" for standard output) would reach a terminal. */
enum imgpre_status refuse_terminal(const char *path, struct imgpre_error *error);

#endif
