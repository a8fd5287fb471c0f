/* Opens libtiff on callbacks, so that the messages of one file come to that file's listener. */
#ifndef CODECS_TIFF_CLIENT_H
#define CODECS_TIFF_CLIENT_H

#include "codecs/tiff/library.h"

/* Each callback's context is the client, which must not move while it is open. */
struct tiff_client {
    TIFFReadWriteProc read, write;
    TIFFSeekProc seek;
    TIFFSizeProc size;
    void (*listen)(thandle_t context, bool is_error, const char *message);
    struct tiff_client *next; /* among those that are open, under a libtiff before 4.5 */
};

/* NULL on failure. Call tiff_client_close whatever the result. */
TIFF *tiff_client_open(struct tiff_client *client, const char *name, const char *mode);
void tiff_client_close(struct tiff_client *client, TIFF *tiff);

#endif
