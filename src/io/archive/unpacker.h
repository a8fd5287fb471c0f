/* One pass over one archive, by libarchive. Messages omit the path. */
#ifndef IO_ARCHIVE_UNPACKER_H
#define IO_ARCHIVE_UNPACKER_H

#include "base/name_set.h"
#include "io/archive/byte_stream.h"
#include "io/archive/entry.h"
#include "io/archive/kind.h"

struct unpacker;

/* A zip may be entered at any member's header. Call unpacker_close whatever the result. */
enum imgpre_status unpacker_open(struct unpacker **unpacker, const struct origin *origin,
                                 enum archive_kind kind, struct imgpre_error *error);

/*
 * A failure is damage. The call after it gives the first entry past that, or the end.
 * Folders on the way are added to `folders`, unless that is NULL.
 */
enum imgpre_status unpacker_next(struct unpacker *unpacker, struct entry *entry,
                                 struct name_set *folders, struct imgpre_error *error);

/* For a pipe: true if nothing beyond the current entry arrives within this time. */
bool unpacker_pauses(const struct unpacker *unpacker, int milliseconds);

/* At the end: whether other bytes followed it, which is no damage. */
bool unpacker_has_trailer(const struct unpacker *unpacker);

/* The next bytes of the current entry, as an origin's `pull`. */
enum imgpre_status unpacker_pull(void *unpacker, void *out, size_t *size,
                                 struct imgpre_error *error);

/* Replaces `out` with the current entry, which has `size` bytes. */
enum imgpre_status unpacker_read(struct unpacker *unpacker, uint64_t size, struct buffer *out,
                                 struct imgpre_error *error);

/* NULL is allowed. */
void unpacker_close(struct unpacker *unpacker);

#endif
