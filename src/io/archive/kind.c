#include "io/archive/kind.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/size.h"

enum { CHECKSUM_AT = 148, CHECKSUM_SIZE = 8, MAGIC_AT = 257 };

static bool starts_with(struct span head, const char *magic)
{
    return head.size >= strlen(magic) && memcmp(head.data, magic, strlen(magic)) == 0;
}

/* The oldest tars have no magic, only a checksum; an empty one has nothing but zeros. */
static bool is_tar_header(const uint8_t *block)
{
    char stated[CHECKSUM_SIZE + 1] = "";
    unsigned long sum = 0;

    memcpy(stated, block + CHECKSUM_AT, CHECKSUM_SIZE);
    for (int i = 0; i < TAR_BLOCK; i++)
        sum += i >= CHECKSUM_AT && i < CHECKSUM_AT + CHECKSUM_SIZE ? ' ' : block[i];
    return memcmp(block + MAGIC_AT, "ustar", strlen("ustar")) == 0 ||
           sum == strtoul(stated, NULL, 8) || sum == (unsigned long)' ' * CHECKSUM_SIZE;
}

enum archive_kind archive_kind_of(struct span head)
{
    static const char *const compressed[] = { "\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd" };

    if (starts_with(head, "PK\3\4") || starts_with(head, "PK\5\6") || starts_with(head, "PK\7\10"))
        return KIND_ZIP;
    for (size_t i = 0; i < COUNT_OF(compressed); i++) {
        if (starts_with(head, compressed[i]))
            return KIND_TAR;
    }
    return head.size >= TAR_BLOCK && is_tar_header(head.data) ? KIND_TAR : KIND_OTHER;
}

enum archive_kind archive_kind_by_name(const char *name, size_t *stem_length)
{
    static const char *const endings[] = { ".zip",     ".tar",    ".tar.gz", ".tgz",
                                           ".tar.bz2", ".tar.xz", ".tar.zst" };
    size_t found = 0;

    while (found < COUNT_OF(endings) && !path_ends_with(name, endings[found]))
        found++;

    bool is_archive = found < COUNT_OF(endings);

    if (stem_length)
        *stem_length = strlen(name) - (is_archive ? strlen(endings[found]) : 0);
    if (!is_archive)
        return KIND_OTHER;
    return found == 0 ? KIND_ZIP : KIND_TAR;
}

enum imgpre_status require_archives(struct imgpre_error *error)
{
#ifdef HAVE_ARCHIVE
    (void)error;
    return IMGPRE_OK;
#else
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "this build has no tar or zip support; install libarchive and build imgpre again");
#endif
}
