/* A pipe in which one can look ahead. It waits for no more bytes than are asked for. */
#ifndef IO_INFLOW_H
#define IO_INFLOW_H

#include "io/source.h"

/* Set `fd`, and `bytes` to what was read from it; zero the rest. The caller frees `bytes`. */
struct inflow {
    int fd;
    struct buffer bytes;
    size_t start; /* the bytes before it have been dropped */
    bool has_ended;

    /* A failure ends it too. */
    enum imgpre_status status;
    struct imgpre_error error;
};

/* Reads until `size` bytes are ahead. False if it ends first. Earlier spans become invalid. */
bool inflow_reach(struct inflow *inflow, uint64_t size);

static inline struct span inflow_ahead(const struct inflow *inflow)
{
    return (struct span){ (const uint8_t *)buffer_text(&inflow->bytes) + inflow->start,
                          inflow->bytes.size - inflow->start };
}

/* The `size` bytes that are `offset` ahead, or NULL if it ends first. */
static inline const uint8_t *inflow_at(struct inflow *inflow, uint64_t offset, size_t size)
{
    bool is_there = offset <= UINT64_MAX - size && inflow_reach(inflow, offset + size);

    return is_there ? inflow_ahead(inflow).data + offset : NULL;
}

/* Of those that are ahead. */
static inline void inflow_drop(struct inflow *inflow, size_t size)
{
    inflow->start += size;
}

#endif
