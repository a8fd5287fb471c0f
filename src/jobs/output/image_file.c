#include "jobs/output/image_file.h"

enum imgpre_status write_image_file(const char *path, const struct image *image,
                                    const struct imgpre_chain *chain,
                                    const struct encoding *encoding, unsigned output_flags,
                                    struct imgpre_error *error)
{
    struct worker worker = { .threads = 1 };
    struct output output = { 0 };
    enum imgpre_status status = worker_open_image(&worker, chain, image, error);

    if (status == IMGPRE_OK)
        status = encode_plan(&worker, encoding);
    if (status == IMGPRE_OK)
        status = output_open(&output, path, output_flags, error);
    if (status == IMGPRE_OK)
        status = encode_run(&worker, encoding, &output.sink);
    status = output_finish(&output, status, error);
    worker_free(&worker);
    return status;
}
