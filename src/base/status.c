#include "base/status.h"

#include <stdio.h>
#include <string.h>

void error_set_list(struct imgpre_error *error, const char *format, va_list arguments)
{
    if (error)
        vsnprintf(error->message, sizeof error->message, format, arguments);
}

void error_set(struct imgpre_error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
}

void error_prefix(struct imgpre_error *error, const char *format, ...)
{
    if (!error)
        return;

    struct imgpre_error cause = *error;
    struct imgpre_error prefix;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&prefix, format, arguments);
    va_end(arguments);
    /* A long path must not push the cause out of the message. */
    error_set(error, "%.400s: %s", prefix.message, cause.message);
}

void error_set_errno(struct imgpre_error *error, int number, const char *subject)
{
    char words[128];

    if (strerror_r(number, words, sizeof words) == 0)
        error_set(error, "%s", words);
    else
        error_set(error, "system error %d", number);
    if (subject)
        error_prefix(error, "%s", subject);
}
