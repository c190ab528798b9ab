#include "array/host/compute.h"

/* `stored` is room for a scalar, whose register may not be what memory holds. */
static inline lz_host_array host_array(const lz_array *x, lz_value *stored)
{
    if (x->device)
        return (lz_host_array){lz_host_values(x->device, x->cell), &x->layout->view, x->dtype};
    if (!lz_is_half(x->dtype))
        return (lz_host_array){(char *)&x->value, &lz_scalar_layout.view, x->dtype};
    lz_value_store(stored, x->value, x->dtype);
    return (lz_host_array){(char *)stored, &lz_scalar_layout.view, x->dtype};
}

LZ_APART static lz_status run(const lz_node_spec *spec, lz_host_array result, int64_t size,
                              int count, lz_array *const *operands)
{
    lz_eager_node node;
    lz_value scalars[LZ_MAX_OPERANDS];
    node.op = spec->op;
    node.axes = spec->axes;
    node.size = size;
    node.result = result;
    node.count = count;
    for (int i = 0; i < count; i++)
        node.operands[i] = host_array(operands[i], &scalars[i]);
    return lz_eager_functions[spec->kind](&node);
}

static inline bool run_on_element(int op, void *result, lz_dtype dtype, int count,
                                  lz_array *const *operands)
{
    const void *elements[LZ_MAX_ARITY] = {result, result, result};
    for (int i = 0; i < count; i++) {
        const lz_array *x = operands[i];
        elements[i] = x->device ? lz_host_values(x->device, x->cell) +
                                      (x->layout->view.offset * lz_dtypes[x->dtype].size)
                                : (const char *)&x->value;
    }
    lz_dtype from = operands[op == LZ_OP_WHERE]->dtype;
    if (op != LZ_OP_CAST || !operands[0]->device)
        return lz_eager_element(op, from, result, elements);
    lz_value_store(result, lz_value_cast(lz_value_load(elements[0], from), from, dtype), dtype);
    return true;
}

LZ_FLAT lz_node *lz_compute(const lz_node_spec *spec, lz_layout *layout, int count,
                            lz_array *const *operands)
{
    lz_graph *graph = &spec->device->graph;
    lz_node *node = lz_host_node(graph, spec->dtype, layout);
    if (!node)
        return NULL;
    bool is_element = spec->kind == LZ_NODE_MAP && layout->size == 1;
    if (!is_element || spec->op != LZ_OP_COPY)
        lz_count_host_op();
    lz_host_array result = {node->contents.mirror, &layout->view, spec->dtype};
    if ((is_element && run_on_element(spec->op, result.data, spec->dtype, count, operands)) ||
        run(spec, result, layout->size, count, operands) == LZ_OK)
        return node;
    lz_node_release(graph, node);
    return NULL;
}

lz_array *lz_compute_element(int op, lz_dtype dtype, int count, lz_array *const *scalars)
{
    lz_array *x = malloc(sizeof *x);
    if (!x)
        return NULL;
    *x = (lz_array){1, -1, dtype, true, .is_element = true, .layout = &lz_scalar_layout};
    lz_count_host_op();
    lz_host_array result = {(char *)&x->value, &lz_scalar_layout.view, dtype};
    if (run_on_element(op, result.data, dtype, count, scalars) ||
        run(&(lz_node_spec){LZ_NODE_MAP, op}, result, 1, count, scalars) == LZ_OK)
        return x;
    free(x);
    return NULL;
}

/* ---- Writes ---- */

/* Gives the cell a node of its own. Pending work that reads the old one needs only its buffer. */
LZ_COLD static char *copy_on_write(lz_device *device, lz_cell *cell)
{
    lz_graph *graph = &device->graph;
    lz_node *old = cell->node, *node = lz_node_new(graph, LZ_NODE_STORED, old->dtype, old->layout);
    if (!node)
        return NULL;
    char *values = lz_host_values(device, cell);
    if (old->contents.buffer && values == old->contents.mirror && values != (char *)old->little &&
        old->references - old->consumers == 1) {
        node->contents.mirror = values;
        old->contents.mirror = NULL;
    } else if (lz_node_add_mirror(node)) {
        /* NOLINTNEXTLINE(*NonNullParamChecker): the cell is at hand */
        memcpy(node->contents.mirror, values, (size_t)lz_node_bytes(old));
    }
    values = node->contents.mirror;
    if (values)
        lz_cell_set(graph, cell, node);
    lz_node_release(graph, node);
    return values;
}

char *lz_values_to_write(lz_device *device, lz_cell *cell)
{
    lz_contents *contents = &cell->node->contents;
    lz_buffer *buffer = contents->buffer;
    cell->placement.has_twin = false;
    cell->version++;
    /* A copy of an immutable import has the node of that import. */
    if (cell->node->references > 1 || (!contents->mirror && buffer->shared && !cell->shared))
        return copy_on_write(device, cell);
    contents->page = 0;
    if (!contents->mirror)
        return buffer->memory;
    if (buffer)
        lz_buffer_release(device, buffer);
    contents->buffer = NULL;
    return contents->mirror;
}

lz_status lz_compute_write(const lz_node_spec *spec, int count, lz_array *const *operands)
{
    const lz_array *target = operands[0];
    lz_host_array result = {lz_values_to_write(target->device, target->cell), &target->layout->view,
                            target->dtype};
    if (!result.data)
        return lz_fail_host_memory();
    if (spec->kind != LZ_NODE_UPDATE || target->layout->size > 1)
        lz_count_host_op();
    return run(spec, result, target->layout->size, count, operands);
}
