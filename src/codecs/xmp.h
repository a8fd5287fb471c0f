/* The two edits that a changed image needs in its XMP. Both keep the text's length. */
#ifndef CODECS_XMP_H
#define CODECS_XMP_H

void xmp_set_orientation(char *xmp, int orientation);
void xmp_remove_thumbnails(char *xmp);

#endif
