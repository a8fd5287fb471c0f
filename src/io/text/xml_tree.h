/* A small XML file as a tree of elements, through expat. Comments are dropped. */
#ifndef IO_TEXT_XML_TREE_H
#define IO_TEXT_XML_TREE_H

#include "base/arena.h"
#include "base/buffer.h"

enum { XML_DEEPEST = 32 };

struct xml_element {
    const char *name;
    const char **attributes; /* names and values in turn; ends with NULL */
    const char *text;        /* without the space around it; empty if it has children */
    size_t line;
    struct xml_element *first, *next;
};

/* Whether expat can be loaded. */
bool xml_tree_is_available(void);

/* Refuses a file that declares entities. Messages start with the path and the line. */
enum imgpre_status xml_tree_read(const char *path, const struct buffer *bytes, struct arena *arena,
                                 struct xml_element **root, struct imgpre_error *error);

/* The first child with this name, in any letter case. NULL if there is none, or no `parent`. */
const struct xml_element *xml_child(const struct xml_element *parent, const char *name);

#endif
