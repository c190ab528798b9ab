/* Shared libraries that are opened at run time, so that one build runs on any machine.
 *
 * What we use of a library is written once, as X-macro lists of its types, constants and functions.
 * A test expands the same lists against the vendor's headers. */
#ifndef LZ_BASE_LOADER_H
#define LZ_BASE_LOADER_H

#include "lazulite/error.h"

#include <limits.h>

#ifndef LZ_DECLARE_TYPE
#define LZ_DECLARE_TYPE(name, type) typedef type name;
#define LZ_DECLARE_CONSTANT(name, value) enum { name = (value) };
#endif

/* A list of functions gives the members of a table, and the names that fill it in that order. */
#define LZ_FUNCTION_MEMBER(result, name, parameters) result(*name) parameters;
#define LZ_FUNCTION_NAME(result, name, parameters) #name,

typedef struct lz_library {
    const char *title;  /* "the CUDA driver" */
    const char *remedy; /* what to install */
    /* These two end in NULL. The best file comes first. One whose name ends in * stands for
     * any that starts so and that the process has loaded. A library that is compiled in has no
     * files, and a `version` only if this build has it. */
    const char *const *files;
    const char *const *functions;
    const char *prefix, *suffix; /* of every function's name; they may be NULL */
    bool in_cuda_toolkit;
    /* For the set-up report; it may be NULL. `handle` is dlopen's. */
    void (*version)(void *handle, char *text, size_t capacity);
} lz_library;

/* Fills `table` from the first of the files that has every function. It takes one that the process
 * has loaded, else looks in the folders of LAZULITE_LIBRARY_PATH, then on the loader's path, then
 * for a part of the toolkit under CUDA_HOME, CUDA_PATH and /usr/local/cuda. The library is never
 * closed. A failure says why, and what to install. */
lz_status lz_library_open(const lz_library *library, void *table);

/* The same for a library that we can do without: it leaves no error. */
bool lz_library_try(const lz_library *library, void *table);

typedef struct lz_library_facts {
    char path[PATH_MAX]; /* with links resolved, which often shows the version too */
    char version[128];   /* "" if the library does not tell */
} lz_library_facts;

/* Tells what lz_library_open would take, or fails as it would. */
lz_status lz_library_probe(const lz_library *library, lz_library_facts *facts);

/* Loads `file` from the folder of the library that filled `table`, if it is there. */
void lz_library_load_beside(const void *table, const char *file);

/* Fills `more` from the very library that filled `table`, if that has these functions too. */
bool lz_library_extend(const void *table, const char *const *functions, void *more);

#endif
