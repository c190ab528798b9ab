#include "backend_cpu/eager/kinds.h"

static lz_status leave_blank(const lz_eager_node *node)
{
    (void)node;
    return LZ_OK;
}

/* A kind that is missing here does not compile. */
#define EAGER_STORED NULL
#define EAGER_BLANK leave_blank
#define EAGER_MAP lz_eager_map
#define EAGER_IOTA lz_eager_iota
#define EAGER_GATHER lz_eager_gather
#define EAGER_CHECK lz_eager_check
#define EAGER_REDUCE lz_eager_reduce
#define EAGER_TAKE lz_eager_take
#define EAGER_LOCATE lz_eager_locate
#define EAGER_UPDATE lz_eager_update
#define EAGER_SCATTER lz_eager_scatter
#define EAGER_GEMM lz_eager_gemm
#define EAGER_GEMM_UPDATE NULL
#define EAGER_SCAN lz_eager_scan
#define EAGER_SORT lz_eager_sort
#define EAGER_SEARCH lz_eager_search
#define EAGER_TALLY lz_eager_tally
#define EAGER_CORRELATE lz_eager_correlate
/* A call's row is its device's, so one that runs on the host never becomes a node. */
#define EAGER_CALL NULL
#define EAGER_CALL_UPDATE NULL
#define EAGER_CALL_RESULT NULL

#define FUNCTION_OF(id, ...) EAGER_##id,
lz_eager_function *const lz_eager_functions[] = {LZ_NODE_KINDS(FUNCTION_OF)};
