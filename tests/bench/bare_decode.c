/* The floor of every JPEG job: reads and decodes each file named, with libjpeg-turbo's defaults. */
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

enum { ROWS_AT_ONCE = 16 };

static void decode(struct jpeg_decompress_struct *jpeg, const unsigned char *bytes, size_t size)
{
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
    jpeg_start_decompress(jpeg);

    /* The same few rows again and again: no decoder could touch less memory. */
    JSAMPARRAY rows =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                jpeg->output_width * jpeg->output_components + 1, ROWS_AT_ONCE);

    /* Into aligned rows it would write past the cache, which is slower. */
    for (int row = 0; row < ROWS_AT_ONCE; row++)
        rows[row]++;
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, rows, ROWS_AT_ONCE);
    jpeg_finish_decompress(jpeg);
}

int main(int argc, char **argv)
{
    static unsigned char bytes[256 << 20];
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = { .err = jpeg_std_error(&errors) };

    jpeg_create_decompress(&jpeg);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");

        if (!file) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
        decode(&jpeg, bytes, fread(bytes, 1, sizeof bytes, file));
        fclose(file);
    }
    jpeg_destroy_decompress(&jpeg);
    return EXIT_SUCCESS;
}
