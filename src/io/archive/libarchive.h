/* The part of libarchive that we use. Call require_archives before any of it. */
#ifndef IO_ARCHIVE_LIBARCHIVE_H
#define IO_ARCHIVE_LIBARCHIVE_H

#include "base/library.h"

/* Loads libarchive. Fails, naming it, if this build or this system is without it. */
enum imgpre_status require_archives(struct imgpre_error *error);

#ifdef HAVE_ARCHIVE

#include <archive.h>
#include <archive_entry.h>

#define ARCHIVE_FUNCTIONS(X)                      \
    X(archive_entry_copy_pathname)                \
    X(archive_entry_filetype)                     \
    X(archive_entry_free)                         \
    X(archive_entry_hardlink)                     \
    X(archive_entry_mtime)                        \
    X(archive_entry_mtime_nsec)                   \
    X(archive_entry_new)                          \
    X(archive_entry_pathname)                     \
    X(archive_entry_set_mode)                     \
    X(archive_entry_set_size)                     \
    X(archive_entry_set_uname)                    \
    X(archive_entry_size)                         \
    X(archive_entry_sparse_count)                 \
    X(archive_entry_symlink)                      \
    X(archive_entry_uname)                        \
    X(archive_errno)                              \
    X(archive_error_string)                       \
    X(archive_filter_bytes)                       \
    X(archive_format)                             \
    X(archive_read_data)                          \
    X(archive_read_data_block)                    \
    X(archive_read_data_skip)                     \
    X(archive_read_free)                          \
    X(archive_read_new)                           \
    X(archive_read_next_header)                   \
    X(archive_read_open2)                         \
    X(archive_read_set_options)                   \
    X(archive_read_support_filter_bzip2)          \
    X(archive_read_support_filter_lz4)            \
    X(archive_read_support_filter_xz)             \
    X(archive_read_support_filter_zstd)           \
    X(archive_read_support_format_raw)            \
    X(archive_read_support_format_tar)            \
    X(archive_read_support_format_zip_streamable) \
    X(archive_version_string)                     \
    X(archive_write_close)                        \
    X(archive_write_data)                         \
    X(archive_write_finish_entry)                 \
    X(archive_write_free)                         \
    X(archive_write_header)                       \
    X(archive_write_new)                          \
    X(archive_write_open)                         \
    X(archive_write_set_bytes_per_block)          \
    X(archive_write_set_format_gnutar)
DECLARE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS);

/* Puts the failure of `archive` into our words. `is_exhausted` if it ran out of input. */
enum imgpre_status fail_archive(struct archive *archive, bool is_exhausted,
                                struct imgpre_error *error);

#endif
#endif
