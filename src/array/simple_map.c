/* The recorder's one early exit: an elementwise op on arrays of one dtype and scalars that take it,
 * where nothing has to run. It makes the node that ops/elementwise.c would. */
#include "array/new_node.h"
#include "exec/evaluate.h"

enum { NOT_SIMPLE = UINT8_MAX };

LZ_COLD static uint8_t find_simple_result(int op, lz_dtype dtype)
{
    lz_signature signature;
    bool is_special = op == LZ_OP_CHECKED_DIVIDE || op == LZ_OP_CHECKED_REMAINDER ||
                      op == LZ_OP_TRUNC_POW || (op == LZ_OP_POW && !lz_is_inexact(dtype));
    bool is_simple = !is_special && op != LZ_OP_LDEXP && lz_op_signature(op, dtype, &signature) &&
                     signature.operands[1] == dtype;
    return is_simple ? (uint8_t)signature.result : NOT_SIMPLE;
}

static uint8_t simple_result(int op, lz_dtype dtype)
{
    static _Atomic uint8_t known[LZ_OP_END][LZ_DTYPE_END];
    uint8_t result = atomic_load_explicit(&known[op][dtype], memory_order_relaxed);
    if (!result)
        atomic_store_explicit(&known[op][dtype], result = find_simple_result(op, dtype),
                              memory_order_relaxed);
    return result;
}

/* Under the lock: makes the node the contents of `target`, which is whole, and returns that. */
static inline lz_array *replace(lz_array *target, const lz_node_spec *spec, int count,
                                lz_array *const *operands)
{
    lz_graph *graph = &target->device->graph;
    if (target->cell->shared)
        return NULL;
    lz_node *node = lz_new_node(graph, spec, target->dtype, target->layout, count, operands);
    if (!node)
        return NULL;
    lz_cell_set(graph, target->cell, node);
    lz_node_release(graph, node);
    return target;
}

static inline lz_array *record(lz_array *target, int op, lz_dtype dtype, const lz_array *largest,
                               int count, lz_array *const *operands)
{
    lz_device *device = largest->device;
    lz_layout *layout = largest->layout;
    lz_node_spec spec = {LZ_NODE_MAP,
                         op,
                         .device = device,
                         .dtype = dtype,
                         .rank = layout->view.rank,
                         .shape = layout->view.shape};
    lz_device_lock(device);
    bool can_wait = lz_option_number(LZ_OPTION_FUSION) && !lz_cut_is_due(device);
    for (int i = 0; i < count; i++)
        if (operands[i]->device &&
            LZ_RARELY(operands[i]->cell->shared || operands[i]->reinterprets))
            can_wait = false;
    lz_array *result = NULL;
    if (can_wait)
        result = target ? replace(target, &spec, count, operands)
                        : lz_new_result(&spec, layout->dense ? layout : NULL, count, operands);
    lz_device_unlock(device);
    return result;
}

static inline lz_array *try_simple(lz_array *target, int op, lz_array *const *args, int count)
{
    bool is_where = count == 3 && op == LZ_OP_WHERE;
    const lz_array *largest = NULL;
    lz_dtype dtype = LZ_AUTO;
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        const lz_array *x = args[i];
        if (!x)
            return NULL;
        if (!x->device)
            continue;
        if ((largest && x->device != largest->device) || x->layout->size == 0)
            return NULL;
        if (!largest || x->layout->size > largest->layout->size)
            largest = x;
        if (!is_where || i > 0)
            dtype = x->dtype;
    }
    uint8_t result = dtype ? simple_result(op, dtype) : NOT_SIMPLE;
    if (result == NOT_SIMPLE)
        return NULL;
    if (target && (target->dtype != result || target->device != largest->device ||
                   target->layout != largest->layout))
        return NULL;
    lz_array scalars[LZ_MAX_ARITY], *operands[LZ_MAX_ARITY];
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        lz_array *x = operands[i] = args[i];
        lz_dtype wanted = is_where && i == 0 ? LZ_BOOL : dtype;
        if (x->dtype == wanted)
            continue;
        if (!x->weak || lz_promote_weak(wanted, x->dtype) != wanted || !lz_scalar_fits(x, wanted))
            return NULL;
        scalars[i] = lz_stack_scalar(wanted, lz_value_cast(x->value, x->dtype, wanted));
        operands[i] = &scalars[i];
    }
    return record(target, op, result, largest, count, operands);
}

/* Each count of operands has its own copy, in which the loops are unrolled. */
LZ_FLAT lz_array *lz_try_simple_map(int op, lz_array *const *args, int count)
{
    if (count == 2)
        return try_simple(NULL, op, args, 2);
    return count == 1 ? try_simple(NULL, op, args, 1) : try_simple(NULL, op, args, 3);
}

LZ_FLAT bool lz_try_simple_map_into(lz_array *target, int op, lz_array *const *args, int count)
{
    if (!target || target->read_only || !target->device || !lz_is_whole(target))
        return false;
    return count == 2 ? try_simple(target, op, args, 2) : try_simple(target, op, args, count);
}
