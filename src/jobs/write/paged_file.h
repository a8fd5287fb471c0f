/* One TIFF, whose pages are the images of many tasks. */
#ifndef JOBS_WRITE_PAGED_FILE_H
#define JOBS_WRITE_PAGED_FILE_H

#include "batch/task.h"
#include "codecs/tiff/join.h"
#include "jobs/output/output.h"

/* A zeroed one is closed, and output_discard closes it. */
struct paged_file {
    struct output output;
    struct tiff_joiner joiner;
};

/* Whether files of this format, which may be NULL, can be joined. */
bool format_has_pages(const struct image_format *format);

enum imgpre_status paged_file_open(struct paged_file *file, const char *path, unsigned flags,
                                   size_t expected_pages, struct imgpre_error *error);

/* For `commit`: adds the task's image, which is a TIFF. */
enum imgpre_status paged_file_add(struct paged_file *file, struct task *task);

/* Then its output is ready to be published. */
enum imgpre_status paged_file_finish(struct paged_file *file, struct imgpre_error *error);

#endif
