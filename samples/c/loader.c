/* loader FOLDER: goes twice through a folder of classes, and prints each batch's labels. */
#include <imgpre_loader.h>
#include <stdio.h>
#include <stdlib.h>

/* Two arrays for each of the batches in the making, and for the one that is in use. */
enum { BLOCKS = 2 * 4, EPOCHS = 2 };

static const char chain[] = "random-crop --size 224 + flip --horizontal --chance 0.5 + tensorize";

static struct block {
    void *memory;
    size_t size;
    bool is_lent;
} blocks[BLOCKS];

static void *lend(size_t size)
{
    for (int i = 0; i < BLOCKS; i++) {
        struct block *block = &blocks[i];

        if (block->is_lent)
            continue;
        if (block->size < size) {
            free(block->memory);
            block->memory = malloc(size);
            block->size = block->memory ? size : 0;
        }
        block->is_lent = true;
        return block->memory;
    }
    return NULL;
}

static void take_back(const void *memory)
{
    for (int i = 0; i < BLOCKS; i++) {
        if (blocks[i].memory == memory)
            blocks[i].is_lent = false;
    }
}

/* A model would take arrays[0], the images, here. */
static void use_batch(const struct imgpre_batch *batch)
{
    const int64_t *labels = (const int64_t *)batch->arrays[1].data;

    for (size_t i = 0; i < batch->size; i++)
        printf("%s %d\n", batch->names[i], (int)labels[i]);
    for (int i = 0; i < batch->array_count; i++)
        take_back(batch->arrays[i].data);
}

static enum imgpre_status run_epoch(struct imgpre_loader *loader, uint64_t number,
                                    struct imgpre_error *error)
{
    const struct imgpre_place start = { number, 0, 0, 0 };
    const struct imgpre_event *event;
    struct imgpre_epoch *epoch;
    enum imgpre_status status = imgpre_epoch_open(loader, &start, 0, 1, &epoch, error);

    while (status == IMGPRE_OK) {
        status = imgpre_epoch_next(epoch, -1, &event, error);
        if (status != IMGPRE_OK || event->kind == IMGPRE_EVENT_END)
            break;
        if (event->kind == IMGPRE_EVENT_WANTS_MEMORY)
            status = imgpre_epoch_give_memory(epoch, lend((size_t)event->number), error);
        else if (event->kind == IMGPRE_EVENT_BATCH)
            use_batch(event->batch);
        else if (event->kind == IMGPRE_EVENT_FAILURE)
            fprintf(stderr, "%s: %s\n", event->name, event->message);
    }
    imgpre_epoch_close(epoch);
    for (int i = 0; i < BLOCKS; i++)
        blocks[i].is_lent = false;
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: loader FOLDER\n", stderr);
        return 2;
    }

    const char *words[] = { argv[1], "--labels", "dirs", "--shuffle", "--batch-size", "4", NULL };
    struct imgpre_loader *loader;
    struct imgpre_error error;
    enum imgpre_status status = imgpre_loader_new(chain, words, &loader, &error);

    for (uint64_t number = 0; number < EPOCHS && status == IMGPRE_OK; number++)
        status = run_epoch(loader, number, &error);
    if (status != IMGPRE_OK)
        fprintf(stderr, "%s\n", error.message);
    imgpre_loader_free(loader);
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i].memory);
    return status != IMGPRE_OK;
}
