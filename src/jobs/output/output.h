/*
 * An output file, which appears under its name only when it is whole. Standard output ("-"),
 * devices and FIFOs are written directly. Messages start with the path.
 */
#ifndef JOBS_OUTPUT_OUTPUT_H
#define JOBS_OUTPUT_OUTPUT_H

#include "io/sink.h"
#include "jobs/output/shared_file.h"
#include "jobs/output/temporary.h"

enum output_flags {
    OUTPUT_SYNC = 1, /* flush to disk before publishing */
    /* One of many in a folder: it replaces a link of its name, and the caller does the sweep. */
    OUTPUT_ITEM = 2,
};

/* A zeroed output is closed. It must not move while it is open. */
struct output {
    bool is_open;
    unsigned flags;
    struct buffer path;
    struct temporary temporary;
    struct shared_file shared;
    struct buffer pending;
    struct sink sink; /* for writing in order; sink.fd is the file */
};

/* True if `path` is written directly, and so cannot be sought in or have files beside it. */
bool output_is_stream(const char *path);

/* Returns 0 or an errno. `path` is as it was afterwards. */
int make_parent_folders(char *path);

/* Creates missing folders. A file that is replaced passes on its permissions. */
enum imgpre_status output_open(struct output *output, const char *path, unsigned flags,
                               struct imgpre_error *error);

enum imgpre_status output_write(struct output *output, const void *data, size_t size,
                                struct imgpre_error *error);

/* Not for streams. Threads may call this at once. */
enum imgpre_status output_write_at(const struct output *output, const void *data, size_t size,
                                   uint64_t offset, struct imgpre_error *error);

/* The same, for the bulk of a large file, which must be truncated to its size at the end. */
enum imgpre_status output_share_at(struct output *output, const void *data, size_t size,
                                   uint64_t offset, struct imgpre_error *error);

/* Reports errno `number` for this output. */
enum imgpre_status output_fail(const struct output *output, int number, struct imgpre_error *error);

/* For what has written to the sink itself: if the file refused a write, that is the failure. */
enum imgpre_status output_blame(const struct output *output, enum imgpre_status status,
                                struct imgpre_error *error);

/* Finishes every write, so that a full disk shows now. output_publish includes this. */
enum imgpre_status output_flush(struct output *output, struct imgpre_error *error);

/* Gives the file its name, and closes it whatever the result. Does nothing if it is not open. */
enum imgpre_status output_publish(struct output *output, struct imgpre_error *error);

/* Closes the output, and removes what was not published. Safe at any time. */
void output_discard(struct output *output);

/* One of those two, by the `status` of the writing. */
enum imgpre_status output_finish(struct output *output, enum imgpre_status status,
                                 struct imgpre_error *error);

/* Opens, writes and publishes. */
enum imgpre_status output_put(const char *path, const struct buffer *contents, unsigned flags,
                              struct imgpre_error *error);

/* Makes `path` a symbolic link, in place of any file. Creates missing folders. */
enum imgpre_status output_link(const char *path, const char *target, struct imgpre_error *error);

#endif
