/* The files that hold annotations, which lie in a folder, a zip or a tar. */
#ifndef ITEMS_ANNOTATIONS_FILES_H
#define ITEMS_ANNOTATIONS_FILES_H

#include "items/companions/partners.h"

/* True for an archive, and for a path that goes on inside one, as "a.zip/labels" does. */
bool is_archived(const char *path);

/* partners_open, in an archive too. There a file's `path` only serves messages. */
enum imgpre_status annotation_files_list(struct partners *partners, const char *folder,
                                         bool (*takes)(const char *file_name),
                                         const struct observer *observer,
                                         struct imgpre_error *error);

/* As text_file_read, or without `is_text` as text_file_read_raw, for a file of that list. */
enum imgpre_status annotation_file_read(const struct item *file, size_t limit, bool is_text,
                                        struct buffer *bytes, struct imgpre_error *error);

/* As text_file_read, for a path inside an archive. If it has no such file, *is_found is false. */
enum imgpre_status archived_text_read(const char *path, size_t limit, struct buffer *text,
                                      bool *is_found, const struct observer *observer,
                                      struct imgpre_error *error);

#endif
