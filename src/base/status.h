/* Reporting failures: a status for programs, and a message for people. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <stdarg.h>

#include "imgpre.h"

#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

/* Returns from the calling function if `call` fails. Only for functions that own nothing yet. */
#define TRY(call)                               \
    do {                                        \
        enum imgpre_status try_status = (call); \
        if (try_status != IMGPRE_OK)            \
            return try_status;                  \
    } while (0)

/* `error` may be NULL in all of these. */
void error_set(struct imgpre_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_set_list(struct imgpre_error *error, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* Puts "PREFIX: " before the message. */
void error_prefix(struct imgpre_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message to the system's words for errno `number`, after "SUBJECT: " if there is one. */
void error_set_errno(struct imgpre_error *error, int number, const char *subject);

/* Sets the message and gives `status`. A macro, so that analysers see the result. */
#define fail(error, status, ...) (error_set(error, __VA_ARGS__), (enum imgpre_status)(status))

static inline enum imgpre_status fail_memory(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_MEMORY, "out of memory");
}

static inline enum imgpre_status fail_errno(struct imgpre_error *error, int number,
                                            const char *subject)
{
    error_set_errno(error, number, subject);
    return IMGPRE_ERR_IO;
}

#endif
