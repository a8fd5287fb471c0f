/* An image of a tar stream, with the companions that stand next to it. */
#ifndef ITEMS_ARCHIVES_STREAM_SAMPLE_H
#define ITEMS_ARCHIVES_STREAM_SAMPLE_H

#include "items/archives/scan.h"

/* A zeroed one is ready. `bytes` may be swapped for another buffer between two reads. */
struct stream_sample {
    const char *name;     /* NULL at the end of the stream */
    struct member member; /* held in `bytes`, unless it is lost */
    struct buffer bytes;
    struct arena arena; /* for the texts and the companions */

    bool is_ahead;       /* the scan stands at a member of the next sample */
    bool has_companions; /* the stream has shown one */
    uint64_t hasty_run;  /* of the last image that went on during a pause, or 0 */
    struct buffer early, scratch;
    uint64_t early_bytes;
};

/* Fails only for want of memory. */
enum imgpre_status stream_sample_read(struct stream_sample *sample, struct member_scan *scan,
                                      struct imgpre_error *error);

void stream_sample_free(struct stream_sample *sample);

#endif
