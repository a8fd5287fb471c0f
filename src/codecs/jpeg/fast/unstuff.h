/* From a scan's bytes in the file to the plain bits that the kernels walk, and back. */
#ifndef CODECS_JPEG_FAST_UNSTUFF_H
#define CODECS_JPEG_FAST_UNSTUFF_H

#include "base/arena.h"
#include "io/source.h"
#include "kernels/jpeg_symbols.h"

struct unstuffer {
    struct jpeg_bits bits;
    bool has_restarts; /* without them, any marker ends the scan */
    bool has_ended;
};

/* With room for `size` bytes of the file. False if memory is short. */
bool unstuffer_init(struct unstuffer *unstuffer, struct arena *arena, size_t size,
                    bool has_restarts);

void unstuffer_clear(struct unstuffer *unstuffer);

/*
 * Adds `stuffed`, up to the scan's end. A pair of bytes may straddle its end, so one more must be
 * readable. Returns how many it took.
 */
size_t unstuffer_add(struct unstuffer *unstuffer, struct span stuffed);

/* Makes the bits fit to walk. If the scan has not ended, their last marker has the code 0. */
void unstuffer_seal(struct unstuffer *unstuffer);

/* How many bytes of the file gave bytes `first` up to `end`, neither of which is in a marker. */
size_t stuffed_size(const struct jpeg_bits *bits, size_t first, size_t end);

#endif
