/* Puts a backend in front of that of `device`, which passes every call on but those that are to
 * fail. For a fresh test. */
#ifndef TESTS_RELIABILITY_FAULTY_BACKEND_H
#define TESTS_RELIABILITY_FAULTY_BACKEND_H

#include "reliability/ordeal.h"

typedef enum backend_call {
    CALL_ALLOCATE,
    CALL_UPLOAD,
    CALL_DOWNLOAD,
    CALL_COPY,
    CALL_SYNCHRONIZE,
    CALL_COMPILE,
    CALL_LAUNCH,
    CALL_LIBRARY,
    CALL_KINDS
} backend_call;

const fault_source *backend_faults(backend_call call);

#endif
