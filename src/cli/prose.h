/* The text of help, on standard output, wrapped to its width. */
#ifndef CLI_PROSE_H
#define CLI_PROSE_H

/* Text in the form of a manual's description. */
void print_description(const char *text);

void print_indented(const char *text);
void print_heading(const char *title);

/* A term, and its meaning from column `indent` on; below it, if there is no room. */
void print_entry(const char *term, const char *meaning, int indent);

#endif
