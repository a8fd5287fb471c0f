/*
 * run_loader LIMIT CHAIN WORD...: prints epoch 1 through the public API, a line for each event and
 * array, and closes it after LIMIT batches. Given items are the files given/0, given/1 and so on.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "imgpre_loader.h"

enum { MOST_BLOCKS = 256, LARGEST_ITEM = 1 << 16 };

struct client {
    struct imgpre_epoch *epoch;
    void *blocks[MOST_BLOCKS]; /* that the epoch has */
    struct imgpre_error error;
};

static void **find_block(struct client *client, const void *block)
{
    for (int i = 0; i < MOST_BLOCKS; i++) {
        if (client->blocks[i] == block)
            return &client->blocks[i];
    }
    abort();
}

static enum imgpre_status give_memory(struct client *client, size_t size)
{
    void **block = find_block(client, NULL);

    *block = malloc(size);
    if (*block)
        return imgpre_epoch_give_memory(client->epoch, *block, &client->error);
    client->error = (struct imgpre_error){ "no memory for an array" };
    return IMGPRE_ERR_MEMORY;
}

static enum imgpre_status give_item(struct client *client, uint64_t index)
{
    static char bytes[LARGEST_ITEM];
    char path[32];

    snprintf(path, sizeof path, "given/%" PRIu64, index);

    FILE *file = fopen(path, "rb");

    if (!file)
        return imgpre_epoch_give_item(client->epoch, NULL, 0, &client->error);

    size_t size = fread(bytes, 1, sizeof bytes, file);

    fclose(file);
    return imgpre_epoch_give_item(client->epoch, bytes, size, &client->error);
}

static void take_batch(struct client *client, const struct imgpre_batch *batch)
{
    printf("%s", batch->is_repeat ? "repeat" : "batch");
    for (size_t i = 0; i < batch->size; i++)
        printf(" %s%s", batch->names[i], batch->suffixes[i]);
    for (int i = 0; i < batch->array_count; i++) {
        const struct imgpre_array *array = &batch->arrays[i];

        printf("\n%s ", array->name);
        for (size_t at = 0; at < array->size; at++)
            printf("%02x", ((const unsigned char *)array->data)[at]);
        *find_block(client, array->data) = NULL;
        free(array->data);
    }
    putchar('\n');
}

static enum imgpre_status run(struct client *client, long limit)
{
    enum imgpre_status status = IMGPRE_OK;
    const struct imgpre_event *event;

    while (status == IMGPRE_OK && limit > 0) {
        status = imgpre_epoch_next(client->epoch, -1, &event, &client->error);
        if (status != IMGPRE_OK || event->kind == IMGPRE_EVENT_END)
            break;
        if (event->kind == IMGPRE_EVENT_WANTS_MEMORY) {
            status = give_memory(client, (size_t)event->number);
        } else if (event->kind == IMGPRE_EVENT_WANTS_ITEM) {
            status = give_item(client, event->number);
        } else if (event->kind == IMGPRE_EVENT_COUNT) {
            printf("count %" PRIu64 "\n", event->number);
        } else if (event->kind == IMGPRE_EVENT_FAILURE) {
            printf("failure %s\n", event->name);
        } else if (event->kind == IMGPRE_EVENT_BATCH) {
            take_batch(client, event->batch);
            limit--;
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    const struct imgpre_place start = { .epoch = 1 };
    struct imgpre_loader *loader;
    struct client client = { 0 };

    if (argc < 3)
        return 2;

    enum imgpre_status status =
        imgpre_loader_new(argv[2], (const char *const *)argv + 3, &loader, &client.error);

    if (status == IMGPRE_OK)
        status = imgpre_epoch_open(loader, &start, 0, 1, &client.epoch, &client.error);
    if (status == IMGPRE_OK)
        status = run(&client, strtol(argv[1], NULL, 10));
    imgpre_epoch_close(client.epoch);
    imgpre_loader_free(loader);
    for (int i = 0; i < MOST_BLOCKS; i++)
        free(client.blocks[i]);
    if (status != IMGPRE_OK)
        fprintf(stderr, "%s\n", client.error.message);
    return status != IMGPRE_OK;
}
