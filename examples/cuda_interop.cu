/* Lazulite between two kernels of your own, on your memory and your stream. Nothing is copied, and
 * the host waits only at the end.
 *
 *     nvcc cuda_interop.cu $(pkg-config --cflags --libs lazulite) */
#include <lazulite.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int rows = 4096, columns = 1024;
constexpr int exit_no_gpu = 77;

__host__ __device__ float score(int row, int column)
{
    return 0.01f * static_cast<float>((row * 31 + column * 17) % 500);
}

__global__ void write_scores(float *scores)
{
    scores[blockIdx.x * columns + threadIdx.x] = score(blockIdx.x, threadIdx.x);
}

__global__ void take_first_column(const float *matrix, int64_t row_stride, float *column)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    column[row] = matrix[row * row_stride];
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

static lz_array *softmax(lz_array *x)
{
    const int last = -1;
    lz_array *e = lz_exp(lz_subtract(x, lz_max(x, 1, &last, LZ_KEEPDIMS)));
    return lz_divide(e, lz_sum(e, 1, &last, LZ_AUTO, LZ_KEEPDIMS));
}

static int wrong_values(const std::vector<float> &first_column)
{
    int wrong = 0;
    for (int row = 0; row < rows; row++) {
        double total = 0;
        for (int column = 0; column < columns; column++)
            total += std::exp(score(row, column));
        wrong += !(std::fabs(first_column[row] * total / std::exp(score(row, 0)) - 1) < 1e-4);
    }
    return wrong;
}

int main()
{
    lz_device *device = lz_device_get("cuda:0");
    if (!device) {
        std::fprintf(stderr, "%s\n", lz_error_message());
        return exit_no_gpu;
    }
    cudaStream_t stream;
    float *scores, *column;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaMalloc(&scores, sizeof(float) * rows * columns));
    check(cudaMalloc(&column, sizeof(float) * rows));
    write_scores<<<rows, columns, 0, stream>>>(scores);

    /* Lazulite's work waits for what the stream holds now. Nothing writes `scores` after that, so
     * the work can fuse and run later. Lazulite frees it once done with it. */
    lz_scope_begin();
    const int64_t shape[] = {rows, columns};
    auto deleter = [](void *owner) { cudaFree(owner); };
    lz_array *y = softmax(lz_import(device, LZ_FLOAT32, 2, shape, nullptr, scores, 0, stream,
                                    deleter, scores, LZ_IMMUTABLE));

    /* This launches the softmax, and makes the stream wait for it. */
    void *address;
    int64_t offset;
    if (lz_export(y, stream, &address, &offset) != LZ_OK) {
        std::fprintf(stderr, "%s\n", lz_error_message());
        return EXIT_FAILURE;
    }
    auto *result = reinterpret_cast<float *>(static_cast<char *>(address) + offset);
    take_first_column<<<rows / 256, 256, 0, stream>>>(result, lz_strides(y)[0], column);
    check(cudaGetLastError());

    /* Once `y` is released its memory is reused, so that must wait for the kernel that reads it. */
    lz_device_wait_for(device, stream);
    lz_scope_end();

    std::vector<float> host(rows);
    check(cudaMemcpyAsync(host.data(), column, sizeof(float) * rows, cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
    check(cudaFree(column));
    check(cudaStreamDestroy(stream));

    int wrong = wrong_values(host);
    std::printf("%d wrong values; launches %d, copies %d\n", wrong, int(lz_stat("launches")),
                int(lz_stat("device_copies") + lz_stat("uploads") + lz_stat("downloads")));
    return wrong == 0 && lz_error_code() == LZ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
