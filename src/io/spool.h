/* Bytes that wait to be read back: in memory while they are few, else in a file with no name. */
#ifndef IO_SPOOL_H
#define IO_SPOOL_H

#include "io/sink.h"
#include "io/source.h"

/* A zeroed spool is closed. It must not move while it is open. */
struct spool {
    struct sink sink;     /* for writing; its size is the offset of the next byte */
    struct source source; /* for reading, once it is finished */

    struct buffer memory;
    bool is_finished;
};

/* Empties the spool. Any file will be in `folder`, which is borrowed; with NULL there is none. */
void spool_open(struct spool *spool, const char *folder);

/* Adds `size` aligned bytes in memory, for the caller to fill before the next call on the spool. */
enum imgpre_status spool_extend(struct spool *spool, size_t size, size_t alignment, void **room,
                                struct imgpre_error *error);

/* Ends the writing, if it has not ended, and gives back spare memory. */
enum imgpre_status spool_finish(struct spool *spool, struct imgpre_error *error);

/* Closing keeps the memory for the next use; freeing closes too. */
void spool_close(struct spool *spool);
void spool_free(struct spool *spool);

#endif
