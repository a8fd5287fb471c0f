/* Giving the images of a listed archive their companions, wherever in it those lie. */
#ifndef ITEMS_ARCHIVES_PAIRING_H
#define ITEMS_ARCHIVES_PAIRING_H

#include "items/archives/scan.h"

/* A zeroed one is ready. */
struct pairing {
    struct buffer images, others;
    struct arena names;
    struct name_set stems;
    struct buffer families; /* for each stem */
    struct buffer text;
};

/* Notes what the scan has just found. `member` is the copy that is kept, and must not move. */
enum imgpre_status pairing_note(struct pairing *pairing, const struct member_scan *scan,
                                struct member *member, struct imgpre_error *error);

/*
 * Once the scan has ended: sets each image's `companions`, which live in `arena`. What belongs to
 * no image is added to scan->passed_over.
 */
enum imgpre_status pairing_settle(struct pairing *pairing, struct member_scan *scan,
                                  struct arena *arena, struct imgpre_error *error);

void pairing_free(struct pairing *pairing);

#endif
