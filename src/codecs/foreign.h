/* Files that are no image that imgpre reads. */
#ifndef CODECS_FOREIGN_H
#define CODECS_FOREIGN_H

#include "io/source.h"

/* Always fails, with a message that says what the file is, judged by its first bytes. */
enum imgpre_status refuse_foreign_file(struct span head, struct imgpre_error *error);

/* Text, such as a failed download, or bytes of no known kind. Other files may be sound. */
bool foreign_file_is_junk(struct span head);

#endif
