/* Writing XML into a buffer, in whole lines that are indented by `depth` tabs. */
#ifndef IO_TEXT_XML_WRITER_H
#define IO_TEXT_XML_WRITER_H

#include "io/text/xml_tree.h"

void xml_write_start(struct buffer *out, int depth, const char *name);
void xml_write_end(struct buffer *out, int depth, const char *name);
void xml_write_text(struct buffer *out, int depth, const char *name, const char *text);
void xml_write_element(struct buffer *out, int depth, const struct xml_element *element);

#endif
