#ifdef HAVE_TIFF

#include "codecs/tiff/blocks.h"

#include "codecs/raster.h"

/* A tile may be far larger than a small image, but not without bound. */
enum { LARGEST_SPARE_TILE = 4096 * 4096 };

static enum imgpre_status measure_blocks(TIFF *tiff, struct tiff_blocks *blocks,
                                         struct reader *reader)
{
    struct shape shape = reader->info.shape;
    uint64_t width = (uint64_t)shape.width;
    uint64_t height = min_size(tiff_tag32(tiff, TIFFTAG_ROWSPERSTRIP), (size_t)shape.height);
    uint64_t most_pixels = 4 * width * (uint64_t)shape.height + LARGEST_SPARE_TILE;

    if (blocks->is_tiled) {
        width = tiff_tag32(tiff, TIFFTAG_TILEWIDTH);
        height = tiff_tag32(tiff, TIFFTAG_TILELENGTH);
    }
    if (check_image_size((int64_t)width, (int64_t)height, most_pixels, NULL) != IMGPRE_OK)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the TIFF is damaged: its strips or tiles do not fit the image");
    blocks->size = (struct extent){ (int)width, (int)height };
    return IMGPRE_OK;
}

/* A bound on the bytes that one stored byte decodes to; 0 if there is none. */
static uint64_t highest_ratio(TIFF *tiff, unsigned compression)
{
    switch (compression) {
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return 1032;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
        return 4096;
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD:
        return 65536;
    case COMPRESSION_CCITTRLE:
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
        /* A row takes one bit or more. */
        return 8 * (libtiff.TIFFIsTiled(tiff) ? libtiff.TIFFTileRowSize64(tiff)
                                              : libtiff.TIFFScanlineSize64(tiff));
    default:
        return 0;
    }
}

static uint64_t decoded_size(TIFF *tiff, const struct tiff_blocks *blocks, uint32_t block,
                             int image_height)
{
    if (blocks->is_tiled)
        return libtiff.TIFFTileSize64(tiff);

    int rows = blocks->size.height;
    int top = (int)(block % (uint32_t)divide_up(image_height, rows)) * rows;

    return libtiff.TIFFVStripSize64(tiff, (uint32_t)min_int(rows, image_height - top));
}

bool tiff_block_is_omitted(TIFF *tiff, uint32_t block)
{
    return libtiff.TIFFGetStrileOffset(tiff, block) == 0 &&
           libtiff.TIFFGetStrileByteCount(tiff, block) == 0;
}

/* Finds a cut file even under a crop, and a false size before memory is spent on it. */
static enum imgpre_status check_blocks(TIFF *tiff, struct tiff_blocks *blocks, bool may_be_sparse,
                                       struct reader *reader)
{
    unsigned compression = tiff_tag16(tiff, TIFFTAG_COMPRESSION);
    uint64_t ratio = highest_ratio(tiff, compression);
    uint32_t count =
        blocks->is_tiled ? libtiff.TIFFNumberOfTiles(tiff) : libtiff.TIFFNumberOfStrips(tiff);

    /* The first JPEG scheme keeps its data wherever each writer saw fit. */
    if (compression == COMPRESSION_OJPEG)
        return IMGPRE_OK;
    for (uint32_t block = 0; block < count; block++) {
        if (may_be_sparse && tiff_block_is_omitted(tiff, block)) {
            blocks->is_sparse = true;
            continue;
        }

        uint64_t decoded = decoded_size(tiff, blocks, block, reader->info.shape.height);
        uint64_t stored = libtiff.TIFFGetStrileByteCount(tiff, block);

        if (stored > 0 && compression == COMPRESSION_NONE)
            stored = decoded;
        TRY(raster_need_size(reader, size_add(libtiff.TIFFGetStrileOffset(tiff, block), stored)));
        if (stored == 0 || (ratio > 0 && decoded / ratio > stored))
            return fail(reader->error, IMGPRE_ERR_DATA,
                        "the TIFF is damaged: %s %u is too short for its pixels",
                        blocks->is_tiled ? "tile" : "strip", block);
    }
    return IMGPRE_OK;
}

enum imgpre_status tiff_blocks_read(struct tiff_blocks *blocks, TIFF *tiff, bool may_be_sparse,
                                    struct reader *reader)
{
    *blocks = (struct tiff_blocks){ .is_tiled = libtiff.TIFFIsTiled(tiff) };
    TRY(measure_blocks(tiff, blocks, reader));
    return check_blocks(tiff, blocks, may_be_sparse, reader);
}

#endif
