#include "io/inflow.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10 };

static enum imgpre_status read_more(struct inflow *inflow)
{
    struct span ahead = inflow_ahead(inflow);

    if (ahead.size > LARGEST_PIPED_INPUT)
        return fail(&inflow->error, IMGPRE_ERR_LIMIT, "it is past the limit of %zu MB",
                    LARGEST_PIPED_INPUT >> 20);
    if (inflow->start > 0) {
        memmove(inflow->bytes.data, ahead.data, ahead.size);
        buffer_truncate(&inflow->bytes, ahead.size);
        inflow->start = 0;
    }

    void *space = buffer_extend(&inflow->bytes, READ_SIZE);

    if (!space)
        return fail_memory(&inflow->error);

    ssize_t count = read(inflow->fd, space, READ_SIZE);

    buffer_truncate(&inflow->bytes, ahead.size + (count > 0 ? (size_t)count : 0));
    inflow->has_ended = count == 0;
    return count < 0 && errno != EINTR ? fail_errno(&inflow->error, errno, NULL) : IMGPRE_OK;
}

bool inflow_reach(struct inflow *inflow, uint64_t size)
{
    while (inflow_ahead(inflow).size < size) {
        if (inflow->has_ended || inflow->status != IMGPRE_OK)
            return false;
        inflow->status = read_more(inflow);
    }
    return true;
}
