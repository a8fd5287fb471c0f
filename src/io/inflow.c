#include "io/inflow.h"

#include <string.h>

static enum imgpre_status read_more(struct inflow *inflow)
{
    struct span ahead = inflow_ahead(inflow);

    if (ahead.size > LARGEST_PIPED_INPUT)
        return fail_too_long(&inflow->error, LARGEST_PIPED_INPUT);
    if (inflow->start > 0) {
        memmove(inflow->bytes.data, ahead.data, ahead.size);
        buffer_truncate(&inflow->bytes, ahead.size);
        inflow->start = 0;
    }
    return read_some(inflow->fd, &inflow->bytes, &inflow->has_ended, &inflow->error);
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
