/* Part of routine.inc: the task that scans this dtype by the op SCAN_OP. */
#define TYPED(name) LZ_JOIN(FN(name##_by), SCAN_OP)
#define COMBINE(a, b) APPLY(SCAN_OP, a, b)
#include "codegen/routines/scan_lines.inc"
TASK(scan_lines, buffers[0], buffers[1], buffers[2], work->arguments)
#undef TYPED
#undef COMBINE
#undef SCAN_OP
