/* What VkFFT's header finds under this name: the functions that we load at run time, so that
 * nothing is linked and no OpenCL headers are needed. */
#ifndef LZ_BACKEND_OPENCL_VKFFT_CL_H
#define LZ_BACKEND_OPENCL_VKFFT_CL_H

#include "backend_opencl/context.h"

#define clCreateBuffer(...) lz_opencl.clCreateBuffer(__VA_ARGS__)
#define clCreateCommandQueue(...) lz_opencl.clCreateCommandQueue(__VA_ARGS__)
#define clCreateKernel(...) lz_opencl.clCreateKernel(__VA_ARGS__)
#define clCreateProgramWithBinary(...) lz_opencl.clCreateProgramWithBinary(__VA_ARGS__)
#define clCreateProgramWithSource(...) lz_opencl.clCreateProgramWithSource(__VA_ARGS__)
#define clEnqueueNDRangeKernel(...) lz_opencl.clEnqueueNDRangeKernel(__VA_ARGS__)
#define clEnqueueWriteBuffer(...) lz_opencl.clEnqueueWriteBuffer(__VA_ARGS__)
#define clFinish(...) lz_opencl.clFinish(__VA_ARGS__)
#define clGetProgramBuildInfo(...) lz_opencl.clGetProgramBuildInfo(__VA_ARGS__)
#define clGetProgramInfo(...) lz_opencl.clGetProgramInfo(__VA_ARGS__)
#define clReleaseCommandQueue(...) lz_opencl.clReleaseCommandQueue(__VA_ARGS__)
#define clReleaseKernel(...) lz_opencl.clReleaseKernel(__VA_ARGS__)
#define clReleaseMemObject(...) lz_opencl.clReleaseMemObject(__VA_ARGS__)
#define clReleaseProgram(...) lz_opencl.clReleaseProgram(__VA_ARGS__)
#define clSetKernelArg(...) lz_opencl.clSetKernelArg(__VA_ARGS__)

/* vkfft/fft.c has its own of these. */
static cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, void (*notify)(cl_program, void *), void *data);
static cl_int clGetDeviceInfo(cl_device_id device, cl_uint name, size_t size, void *value,
                              size_t *written);

#endif
