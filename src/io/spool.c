#include "io/spool.h"

#include <string.h>
#include <unistd.h>

#include "base/size.h"

void spool_open(struct spool *spool, const char *folder)
{
    spool_close(spool);
    spool->sink = sink_to_memory(&spool->memory);
    spool->sink.spill_folder = folder;
}

enum imgpre_status spool_extend(struct spool *spool, size_t size, size_t alignment, void **room,
                                struct imgpre_error *error)
{
    struct buffer *memory = &spool->memory;
    size_t padding = size_round_up(memory->size, alignment) - memory->size;
    char *added = buffer_extend(memory, size_add(padding, size));

    if (!added)
        return fail_memory(error);
    memset(added, 0, padding);
    spool->sink.size += padding + size;
    *room = added + padding;
    return IMGPRE_OK;
}

enum imgpre_status spool_finish(struct spool *spool, struct imgpre_error *error)
{
    if (spool->is_finished)
        return IMGPRE_OK;
    TRY(sink_flush(&spool->sink, error));
    spool->is_finished = true;
    buffer_trim(&spool->memory);
    if (spool->sink.fd < 0) {
        source_open_memory(&spool->source, spool->memory.data, spool->memory.size);
        return IMGPRE_OK;
    }
    source_take_file(&spool->source, spool->sink.fd, spool->sink.size);
    spool->sink.fd = -1;
    return IMGPRE_OK;
}

void spool_close(struct spool *spool)
{
    if (spool->sink.buffer && spool->sink.fd >= 0)
        close(spool->sink.fd);
    source_free(&spool->source);
    spool->sink = (struct sink){ 0 };
    spool->is_finished = false;
}

void spool_free(struct spool *spool)
{
    spool_close(spool);
    buffer_free(&spool->memory);
}
