#include "io/archive/kind.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/hash.h"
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

/* zstd and lz4 may start with one, as pzstd's files do. */
static bool is_skippable_frame(struct span head)
{
    return head.size >= 4 && (load_le32(head.data) & ~0xfU) == 0x184d2a50;
}

static bool is_plain_tar(struct span head)
{
    return head.size >= TAR_BLOCK && is_tar_header(head.data);
}

bool is_compressed(struct span head)
{
    static const char *const magics[] = { "\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd",
                                          "\x04\x22\x4d\x18" };

    if (is_plain_tar(head))
        return false; /* though its first name may start as they do */
    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        if (starts_with(head, magics[i]))
            return true;
    }
    return is_skippable_frame(head);
}

enum archive_kind archive_kind_of(struct span head)
{
    /* A member; no member; and the two marks of a zip that was allowed to be split. */
    static const char *const zip_magics[] = { "PK\3\4", "PK\5\6", "PK\7\10", "PK00PK" };

    for (size_t i = 0; i < COUNT_OF(zip_magics); i++) {
        if (starts_with(head, zip_magics[i]))
            return KIND_ZIP;
    }
    return is_compressed(head) || is_plain_tar(head) ? KIND_TAR : KIND_OTHER;
}

enum archive_kind archive_kind_by_name(const char *name, size_t *stem_length)
{
    static const char *const endings[] = { ".zip",     ".tar",  ".tar.gz", ".tgz",
                                           ".tar.bz2", ".tbz2", ".tar.xz", ".txz",
                                           ".tar.zst", ".tzst", ".tar.lz4" };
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

uint64_t archive_stamp(const struct stat *file)
{
    /* Not the device, whose number changes when a network folder is mounted again. */
    const uint64_t facts[] = { (uint64_t)file->st_ino, (uint64_t)file->st_size,
                               (uint64_t)file->st_mtim.tv_sec, (uint64_t)file->st_mtim.tv_nsec };
    uint64_t stamp = 0;

    for (size_t i = 0; i < COUNT_OF(facts); i++)
        stamp = hash_mix(stamp + facts[i]);
    return stamp;
}
