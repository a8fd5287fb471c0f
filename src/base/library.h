/*
 * Optional libraries, loaded at first use: a run pays only for those that its files need.
 *
 * A header lists the functions, whose types come from the library's own header:
 *
 *     #define TIFF_FUNCTIONS(X) X(TIFFClose) X(TIFFFlush)
 *     DECLARE_LIBRARY(libtiff, TIFF_FUNCTIONS);
 *
 * One source file adds the soname, which the build defines for each pkg-config name, and what
 * the user would have to install:
 *
 *     DEFINE_LIBRARY(libtiff, TIFF_FUNCTIONS, SONAME_libtiff_4, "libtiff");
 *
 * Once library_load(&libtiff.library, error) has succeeded, libtiff.TIFFClose(tiff) may be called.
 */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/status.h"

enum library_state { LIBRARY_UNTRIED, LIBRARY_MISSING, LIBRARY_LOADED };

struct library {
    const char *package;
    const char *soname;
    const char *const *names; /* of the functions; ends with NULL */
    void **functions;         /* the table's pointers, in the same order */
    _Atomic(enum library_state) state;
};

/* For any thread. A library stays loaded; a failure names its package. */
enum imgpre_status library_load(struct library *library, struct imgpre_error *error);

/* For a library that only adds speed: it is looked for once, and the answer stands. */
bool library_is_present(struct library *library);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
#define LIBRARY_MEMBER(function) __typeof__(function) *function;
#define LIBRARY_COUNT(function) +1

#define DECLARE_LIBRARY(table, FUNCTIONS)          \
    extern struct table {                          \
        struct library library;                    \
        union {                                    \
            struct {                               \
                FUNCTIONS(LIBRARY_MEMBER)          \
            };                                     \
            void *all[0 FUNCTIONS(LIBRARY_COUNT)]; \
        };                                         \
    } table

#ifdef LINK_LIBRARIES /* a static build, which cannot load any */

#define LIBRARY_ADDRESS(function) .function = function,
#define DEFINE_LIBRARY(table, FUNCTIONS, soname, package) \
    struct table table = { { package, .state = LIBRARY_LOADED }, FUNCTIONS(LIBRARY_ADDRESS) }

#else

#define LIBRARY_TEXT(words) #words
#define LIBRARY_NAME(function) LIBRARY_TEXT(function),
#define DEFINE_LIBRARY(table, FUNCTIONS, soname, package)                        \
    static const char *const table##_names[] = { FUNCTIONS(LIBRARY_NAME) NULL }; \
    struct table table = { { package, soname, table##_names, table.all } }

#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
