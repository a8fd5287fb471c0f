/* Telling which files an --in-place run had changed, when it ends early. */
#ifndef CLI_CHANGED_FILES_H
#define CLI_CHANGED_FILES_H

/* From now on a signal tells of the files in the record at this path. */
void changed_files_watch(const char *record);

/* Does nothing unless there is such a record, and it still stands. */
void changed_files_tell(void);

#endif
