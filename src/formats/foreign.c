#include "formats/foreign.h"

enum imgpre_status refuse_foreign_file(struct span head, struct imgpre_error *error)
{
    if (head.size == 0)
        return fail(error, IMGPRE_ERR_DATA, "the file is empty");
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "not an image in a known format");
}
