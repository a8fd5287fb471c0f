/* Images that follow one another: each lies within the pipe, and the stream comes to an end. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "items/image_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image_stream stream = { .stem = "input",
                                   .inflow.fd = open(input_as_file(data, size), O_RDONLY) };
    struct imgpre_error error = { 0 };
    enum pipe_contents contents = PIPE_ONE_IMAGE;
    size_t total = 0;

    require(succeeded(image_stream_survey(&stream, &contents, &error), &error));
    require(contents == PIPE_MANY_IMAGES || stream.inflow.bytes.size == size);
    while (contents == PIPE_MANY_IMAGES) {
        require(succeeded(image_stream_next(&stream, &error), &error));
        if (!stream.name)
            break;
        total += stream.size;
        require(stream.problem || stream.size > 0);
        require(stream.size <= inflow_ahead(&stream.inflow).size && total <= size);
    }
    close(stream.inflow.fd);
    image_stream_free(&stream);
    return 0;
}
