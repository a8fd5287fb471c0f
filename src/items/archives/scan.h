/*
 * The images of an archive, in its order: those that a walk would take, under the names and labels
 * that a shard gives them. Damage comes as a lost member with the archive's own name, so it is
 * counted and reported like any bad item.
 */
#ifndef ITEMS_ARCHIVES_SCAN_H
#define ITEMS_ARCHIVES_SCAN_H

#include "io/archive/zip_reader.h"
#include "items/archives/links.h"
#include "items/archives/repeats.h"
#include "items/archives/shard_note.h"
#include "items/companions/rules.h"
#include "items/observer.h"

/* Set the first four, zero the rest, and open it. */
struct member_scan {
    const char *title;  /* the archive's name as an item */
    const char *folder; /* only what lies below this is taken; "" for all */
    /* Optional. Where the caller keeps the last member, in case its label follows it. */
    struct member *last;
    /* Optional. With these it also finds the files that may be companions. */
    const struct companion_rules *rules;

    /* What was found, valid until the next call. */
    const char *name;     /* NULL at the end */
    const char *own_name; /* in the archive, whatever a note says */
    bool is_companion;    /* and no item */
    uint64_t run;         /* counts the changes of `key` */
    struct member member;
    struct link link;       /* has a target if it is one, which leaves the member lost */
    struct shard_note note; /* its name is NULL unless the member is from one of our shards */
    struct buffer key;      /* the member's own name, up to the first dot */
    size_t passed_over;
    struct repeats repeats;
    struct name_set folders; /* those met so far, by their own names; none in a stream */

    const char *path;
    enum archive_kind kind;
    struct tar_reader tar;
    struct zip_reader zip;
    struct stat file;
    enum imgpre_status opening; /* a failure that is still to be told */
    struct imgpre_error damage;
    bool is_label_taken; /* the note's, by an image */
    bool is_note_ours;   /* as imgpre marks it: the tar was not written again since */
    bool is_read;        /* the entry is already in `text` */
    struct buffer text;
    struct arena arena;
};

/* Both borrow their arguments. A failure to open shows as the first member. */
void member_scan_open_file(struct member_scan *scan, const char *path, enum archive_kind kind);
void member_scan_open_pipe(struct member_scan *scan, int fd, struct span head);

/* Fails only for want of memory. */
enum imgpre_status member_scan_next(struct member_scan *scan, struct imgpre_error *error);

/* The name that one of scan->folders has below scan->folder; NULL if its images would not count. */
const char *member_scan_folder_name(const struct member_scan *scan, size_t number);

/* For a stream: replaces `out` with the bytes of what was found. */
enum imgpre_status member_scan_read(struct member_scan *scan, struct buffer *out,
                                    struct imgpre_error *error);

/*
 * Puts `member` last in an image's `list`, in place of any of the same ending. If the rules do not
 * take that ending, or the list is full, it is passed over.
 */
enum imgpre_status member_scan_attach(struct member_scan *scan, struct companion **list,
                                      const char *ending, struct member *member,
                                      struct arena *arena, struct imgpre_error *error);

/* At the end: tells of what was odd about the archive, but no damage. */
void member_scan_warn(const struct member_scan *scan, const struct observer *observer);

void member_scan_close(struct member_scan *scan);

#endif
