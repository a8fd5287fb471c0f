/* Reading a manual's description: paragraphs to wrap, lines to keep, and blank lines. */
#ifndef CLI_PASSAGE_H
#define CLI_PASSAGE_H

#include <stdbool.h>
#include <string.h>

struct passage {
    const char *text;
    size_t length; /* 0 for a blank line */
    bool is_kept;  /* one line, which starts with two spaces */
};

/* Moves *text past the passage. False at the end. */
static inline bool next_passage(const char **text, struct passage *passage)
{
    const char *start = *text;
    size_t length = strcspn(start, "\n");
    bool is_kept = strncmp(start, "  ", 2) == 0;

    /* A paragraph runs on to a blank or a kept line. */
    while (length > 0 && !is_kept && start[length] && !strchr(" \n", start[length + 1]))
        length += 1 + strcspn(start + length + 1, "\n");
    *passage = (struct passage){ start, length, is_kept };
    *text += length + (start[length] == '\n');
    return *start != '\0';
}

#endif
