// The emulator's host functions under HIP's names.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN: HIP's names and types

struct ihipStream_t : CUstream_st {};
using hipStream_t = ihipStream_t*;
using hipDeviceProp_t = cudaDeviceProp;
using hipPointerAttribute_t = cudaPointerAttributes;
using hipError_t = cudaError_t;
using hipMemcpyKind = cudaMemcpyKind;
using hipEvent_t = cudaEvent_t;

constexpr auto hipSuccess = cudaSuccess;
constexpr auto hipErrorInsufficientDriver = cudaErrorInsufficientDriver;
constexpr auto hipMemcpyHostToDevice = cudaMemcpyHostToDevice;
constexpr auto hipMemcpyDeviceToHost = cudaMemcpyDeviceToHost;
constexpr auto hipMemcpyDeviceToDevice = cudaMemcpyDeviceToDevice;
constexpr auto hipEventDisableTiming = cudaEventDisableTiming;
constexpr auto hipGetDeviceCount = cudaGetDeviceCount;
constexpr auto hipGetDeviceProperties = cudaGetDeviceProperties;
constexpr auto hipSetDevice = cudaSetDevice;
constexpr auto hipGetDevice = cudaGetDevice;
constexpr auto hipGetLastError = cudaGetLastError;
constexpr auto hipGetErrorString = cudaGetErrorString;
constexpr auto hipMalloc = cudaMalloc;
constexpr auto hipFree = cudaFree;
constexpr auto hipMemsetAsync = cudaMemsetAsync;
constexpr auto hipMemcpyAsync = cudaMemcpyAsync;
constexpr auto hipPointerGetAttributes = cudaPointerGetAttributes;
constexpr auto hipStreamWaitEvent = cudaStreamWaitEvent;
constexpr auto hipStreamSynchronize = cudaStreamSynchronize;
constexpr auto hipEventCreateWithFlags = cudaEventCreateWithFlags;
constexpr auto hipEventRecord = cudaEventRecord;
constexpr auto hipEventSynchronize = cudaEventSynchronize;

// NOLINTEND
