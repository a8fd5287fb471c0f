/* What the libFuzzer drivers share. They run in an empty folder of their own. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdlib.h>

#include "imgpre.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the run as a finding unless the claim holds. */
static inline void require(bool claim)
{
    if (!claim)
        abort();
}

/* True for IMGPRE_OK. A failure must have left a message, which this then clears. */
bool succeeded(enum imgpre_status status, struct imgpre_error *error);

/* A terminated copy, for the caller to free. */
void *copy_input(const uint8_t *data, size_t size);

/* For parsers that take a path: puts the bytes in a file that has no name in any folder. */
const char *input_as_file(const uint8_t *data, size_t size);

#endif
