#include "io/archive/libarchive.h"

#ifdef HAVE_ARCHIVE

#include <errno.h>
#include <string.h>

DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, SONAME_libarchive, "libarchive");

enum imgpre_status require_archives(struct imgpre_error *error)
{
    return library_load(&libarchive.library, error);
}

enum imgpre_status fail_archive(struct archive *archive, bool is_exhausted,
                                struct imgpre_error *error)
{
    const char *detail = libarchive.archive_error_string(archive);

    if (libarchive.archive_errno(archive) == ENOMEM)
        return fail_memory(error);
    if (libarchive.archive_format(archive) == 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "it is damaged at its start, or is a compressed file that holds no tar; "
                    "unpack it first");
    if (is_exhausted)
        return fail(error, IMGPRE_ERR_DATA, "the archive is cut short");
    detail = detail ? detail : "no detail";
    return fail(error, IMGPRE_ERR_DATA, "the archive is damaged (%.*s)", (int)strcspn(detail, "\n"),
                detail);
}

#else

enum imgpre_status require_archives(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "this build has no tar or zip support; install libarchive and build imgpre again");
}

#endif
