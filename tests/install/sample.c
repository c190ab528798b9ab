/* The first program that a user writes, built against the installed library. */
#include <lazulite.h>
#include <math.h>
#include <stdio.h>

int main(void)
{
    float data[12], host[9] = {0};
    for (int i = 0; i < 12; i++)
        data[i] = 0.1f * (float)(i - 5);

    lz_set_option("small_work", "device"); /* so that a kernel is built and run */

    /* clang-format off */
    lz_scope_begin();                                  /* handles made inside are released at its end */
    lz_device *device = lz_default_device();
    lz_array *x = lz_from_host(device, LZ_FLOAT32, 2, (int64_t[]){3, 4}, data);
    lz_array *y = lz_tanh(lz_multiply(lz_matmul(x, lz_matrix_transpose(x)), lz_float(0.5)));
    if (lz_read(y, host, sizeof host) != LZ_OK)        /* NULL in, NULL out: check once */
        fprintf(stderr, "%s\n", lz_error_message());   /* the first error on this thread */
    lz_scope_end();
    int64_t launches = lz_stat("launches");
    /* clang-format on */

    int wrong = 0;
    for (int i = 0; i < 9; i++) {
        double product = 0;
        for (int k = 0; k < 4; k++)
            product += (double)data[i / 3 * 4 + k] * data[i % 3 * 4 + k];
        wrong += !(fabs(host[i] - tanh(0.5 * product)) < 1e-6);
    }
    printf("%d wrong values, %d launches\n", wrong, (int)launches);
    return wrong == 0 && launches >= 1 ? 0 : 1;
}
