/* The functions of libheif. Only with HAVE_HEIF. */
#ifndef CODECS_HEIC_LIBRARY_H
#define CODECS_HEIC_LIBRARY_H

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#include <libheif/heif.h>
#pragma GCC diagnostic pop

#include "base/library.h"

#if LIBHEIF_HAVE_VERSION(1, 13, 0)
#define HEIF_NEWER_FUNCTIONS(X) X(heif_context_set_max_decoding_threads) X(heif_init)
#else
#define HEIF_NEWER_FUNCTIONS(X)
#endif

#define HEIF_FUNCTIONS(X)                               \
    HEIF_NEWER_FUNCTIONS(X)                             \
    X(heif_context_alloc)                               \
    X(heif_context_free)                                \
    X(heif_context_get_number_of_top_level_images)      \
    X(heif_context_get_primary_image_handle)            \
    X(heif_context_read_from_reader)                    \
    X(heif_context_set_maximum_image_size_limit)        \
    X(heif_decode_image)                                \
    X(heif_get_version)                                 \
    X(heif_image_get_bits_per_pixel_range)              \
    X(heif_image_get_height)                            \
    X(heif_image_get_plane_readonly)                    \
    X(heif_image_get_width)                             \
    X(heif_image_handle_get_list_of_metadata_block_IDs) \
    X(heif_image_handle_get_luma_bits_per_pixel)        \
    X(heif_image_handle_get_metadata)                   \
    X(heif_image_handle_get_metadata_content_type)      \
    X(heif_image_handle_get_metadata_size)              \
    X(heif_image_handle_get_metadata_type)              \
    X(heif_image_handle_get_raw_color_profile)          \
    X(heif_image_handle_get_raw_color_profile_size)     \
    X(heif_image_handle_has_alpha_channel)              \
    X(heif_image_handle_is_premultiplied_alpha)         \
    X(heif_image_handle_release)                        \
    X(heif_image_release)

DECLARE_LIBRARY(libheif, HEIF_FUNCTIONS);

#endif
