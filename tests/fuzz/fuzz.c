#include "fuzz.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/sink.h"

bool succeeded(enum imgpre_status status, struct imgpre_error *error)
{
    require(status == IMGPRE_OK || error->message[0] != '\0');
    error->message[0] = '\0';
    return status == IMGPRE_OK;
}

void *copy_input(const uint8_t *data, size_t size)
{
    char *copy = calloc(size + 1, 1);

    require(copy != NULL);
    return memcpy(copy, data, size);
}

const char *input_as_file(const uint8_t *data, size_t size)
{
    static FILE *file;
    static char path[32];

    if (!file)
        file = tmpfile();
    require(file && write_all_at(fileno(file), data, size, 0) == 0 &&
            ftruncate(fileno(file), (off_t)size) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}
