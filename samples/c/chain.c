/* chain CHAIN IMAGE...: runs a chain on each image, and writes the raw results to stdout. */
#include <stdio.h>
#include <stdlib.h>

#include <imgpre.h>

static enum imgpre_status run(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                              const char *path, struct imgpre_error *error)
{
    struct imgpre_result result;
    enum imgpre_status status = imgpre_open_file(worker, chain, path, &result, error);

    if (status != IMGPRE_OK)
        return status;

    /* A server would pass a slot of its batch instead. imgpre_run refuses NULL. */
    void *out = malloc(result.size);

    status = imgpre_run(worker, out, result.size, error);
    if (status == IMGPRE_OK) {
        fprintf(stderr, "%s: %dx%d, %d channels\n", path, result.width, result.height,
                result.channels);
        fwrite(out, 1, result.size, stdout);
    }
    free(out);
    return status;
}

int main(int argc, char **argv)
{
    struct imgpre_chain *chain = NULL;
    struct imgpre_worker *worker = NULL;
    struct imgpre_error error;

    if (argc < 3) {
        fprintf(stderr, "usage: chain CHAIN IMAGE... > results.raw\n");
        return 2;
    }

    enum imgpre_status status = imgpre_chain_parse(argv[1], &chain, &error);

    if (status == IMGPRE_OK)
        status = imgpre_worker_new(1, &worker, &error);
    for (int i = 2; i < argc && status == IMGPRE_OK; i++)
        status = run(worker, chain, argv[i], &error);
    if (status != IMGPRE_OK)
        fprintf(stderr, "chain: %s\n", error.message);
    imgpre_worker_free(worker);
    imgpre_chain_free(chain);
    return status != IMGPRE_OK || fflush(stdout) != 0 || ferror(stdout);
}
