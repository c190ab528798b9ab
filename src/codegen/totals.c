/* The text that decides how a sum rounds, which fused kernels and the interpreter share. */
#include "codegen/fused.h"

/* Knuth's two-sum, which finds the exact error of an addition. */
const char *lz_compensate_statement(lz_source *source, lz_dtype dtype, const char *total,
                                    const char *lost, const char *part)
{
    const char *type = lz_register_type(source, dtype);
    const char *name = lz_format(source, "add_exactly_%s", lz_dtypes[dtype].suffix);
    if (lz_first_use(source, name))
        lz_text_print(&source->helpers,
                      "DEVICE %s %s(%s a, %s b, %s *lost)\n{\n"
                      "    const %s sum = a + b, taken = sum - a;\n"
                      "    *lost += (a - (sum - taken)) + (b - taken);\n"
                      "    return sum;\n}\n",
                      type, name, type, type, type, type);
    return lz_format(source, "%s = %s(%s, %s, &%s);", total, name, total, part, lost);
}

const char *lz_settle_statement(lz_source *source, const char *total, const char *lost)
{
    return lz_format(source, "if (isfinite(%s)) %s += %s;", lost, total, lost);
}

/* NVIDIA's threads exchange registers within a warp, in OpenCL too. */
static void print_shuffle(lz_source *source)
{
    if (source->dialect == LZ_DIALECT_CUDA)
        lz_text_print(&source->helpers,
                      "#define SHUFFLE(word, bit) word = __shfl_xor_sync(~0u, word, bit)\n");
    else
        lz_text_print(&source->helpers,
                      "#ifdef __NV_CL_C_VERSION\n"
                      "#define SHUFFLE(word, bit) asm volatile("
                      "\"shfl.sync.bfly.b32 %%0, %%0, %%1, 31, -1;\" : \"+r\"(word) : \"r\"(bit))\n"
                      "#endif\n");
}

/* The threads of each usual group are combined before those groups are, so that the interpreter can
 * take them in turn. */
void lz_print_combiner(lz_source *source, lz_text *text, const lz_combiner *combiner)
{
    const char *type = combiner->type;
    if (lz_first_use(source, "SHUFFLE"))
        print_shuffle(source);
    lz_text_print(text,
                  "DEVICE %s %s(%s total, LOCAL %s *totals, uint low, uint high%s)\n{\n"
                  "#ifdef SHUFFLE\n"
                  "    #pragma unroll 1\n"
                  "    for (; low < high && low < 32; low *= 2) {\n"
                  "        union { %s value; uint words[%d]; } other = {total};\n"
                  "        for (int w = 0; w < sizeof other.words / 4; w++)\n"
                  "            SHUFFLE(other.words[w], low);\n"
                  "        const %s %s;\n"
                  "        total = %s;\n"
                  "    }\n"
                  "#endif\n",
                  type, combiner->name, type, type, combiner->parameters, type,
                  (combiner->size + 3) / 4, type,
                  combiner->commutes ? "a = total, b = other.value"
                                     : "a = THREAD & low ? other.value : total, "
                                       "b = THREAD & low ? total : other.value",
                  combiner->expression);
    lz_text_print(text,
                  "    #pragma unroll 1\n"
                  "    while (low < high) {\n"
                  "        const uint reach = low < %d && low * 16 > %d ? %d : low * 16;\n"
                  "        const uint span = reach < high ? reach : high;\n"
                  "        const uint base = THREAD & ~(span - low);\n"
                  "        totals[THREAD] = total;\n"
                  "        BARRIER();\n"
                  "        total = totals[base];\n"
                  "        #pragma unroll 1\n"
                  "        for (uint k = low; k < span; k += low) {\n"
                  "            const %s a = total, b = totals[base + k];\n"
                  "            total = %s;\n"
                  "        }\n"
                  "        BARRIER();\n"
                  "        low = span;\n"
                  "    }\n"
                  "    return total;\n}\n",
                  LZ_USUAL_GROUP, LZ_USUAL_GROUP, LZ_USUAL_GROUP, type, combiner->expression);
}
