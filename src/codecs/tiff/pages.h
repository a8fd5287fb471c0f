/* Which of a TIFF's directories are pages. Thumbnails, masks and a pyramid's levels are not. */
#ifndef CODECS_TIFF_PAGES_H
#define CODECS_TIFF_PAGES_H

#include "codecs/image_format.h"

/* A frame's offset is that of its directory. */
enum imgpre_status tiff_list_pages(struct reader *reader, struct frame_list *list);

/*
 * Sets reader->page_offset to the directory of the chosen page, or else of the first, and tells
 * reader->info what more the file holds. It stays 0 if the file's own first directory is damaged.
 */
enum imgpre_status tiff_find_page(struct reader *reader);

/* Enters that directory. */
bool tiff_page_directory(const struct reader *reader, struct ifd *ifd);

#endif
