/*
 * The hidden file that says what each of many outputs was made from. It grows by a line for each,
 * so a kill loses nothing and runs can share it; of two lines for one name, the later stands.
 * A line that is lost or damaged only costs the making of its output again.
 */
#ifndef JOBS_OUTPUT_RECORD_H
#define JOBS_OUTPUT_RECORD_H

#include "base/buffer.h"

/* The stamp that a file is noted with before it is published. */
enum { BEING_REPLACED = 0 };

struct record_entry {
    uint64_t recipe; /* a hash of how it was made */
    uint64_t stamp;  /* of what it was made from */
    uint64_t count;  /* of the files that were made from that */
    uint64_t size;
    const char *name; /* its path from the record's folder; under --in-place, its real path */
};

/* A zeroed record is closed, and has no path. */
struct record {
    struct buffer path;
    bool is_open;
    int fd;

    struct buffer text;
    struct record_entry *entries; /* after record_read, by their stamps */
    size_t count;
};

/*
 * Sets the path: in the folder of `output`, and named after that file. An output that ends in a
 * slash is a folder, whose record it is.
 */
enum imgpre_status record_name(struct record *record, const char *output,
                               struct imgpre_error *error);

/* True if the file is there. */
bool record_exists(const struct record *record);

/*
 * For adding lines. Creates the file and its folder, and shares it with other runs; it waits for
 * one that has it alone.
 */
enum imgpre_status record_open(struct record *record, struct imgpre_error *error);

/* The same, but it keeps other runs out. The record stays closed if one of them has it. */
enum imgpre_status record_open_alone(struct record *record, struct imgpre_error *error);

/* Fills the entries, with none if there is no file. It need not be open. */
enum imgpre_status record_read(struct record *record, struct imgpre_error *error);

/* True if the files that this recipe made from this stamp are all there, in their sizes. */
bool record_holds(const struct record *record, uint64_t recipe, uint64_t stamp);

/* Counts the files that are still there, although others of their sample have been replaced. */
size_t record_count_leftovers(const struct record *record, const struct record_entry **example);

/* The first entry of this stamp, or NULL. */
const struct record_entry *record_find(const struct record *record, uint64_t stamp);

/* Replaces `path` with the entry's. */
void record_entry_path(const struct record *record, const struct record_entry *entry,
                       struct buffer *path);

/* Adds the entry's line to `lines`. */
void record_format(struct buffer *lines, const struct record_entry *entry);

/* Appends lines in one write. Threads may call this at once. */
enum imgpre_status record_append(const struct record *record, const struct buffer *lines,
                                 struct imgpre_error *error);

/* Both of those, for one entry. */
enum imgpre_status record_add(const struct record *record, const struct record_entry *entry,
                              struct imgpre_error *error);

/*
 * After the last line of a run of `items`: drops outdated lines and sorts the rest, so that the
 * same outputs have the same record, and fills the entries. If others use it, or it is mostly
 * theirs, it is left as it is, and the entries are none.
 */
enum imgpre_status record_tidy(struct record *record, size_t items, struct imgpre_error *error);

void record_close(struct record *record);

#endif
