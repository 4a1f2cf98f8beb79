// As much of CUDA's runtime as the adapter uses, with a device whose state a test sets.
#pragma once

#include <cassert>
#include <cstdlib>
#include <utility>

enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorNotReady,
  cudaErrorIllegalAddress
};
enum { cudaHostAllocMapped = 2 };
using cudaStream_t = cudaError_t*;  // Its state. The default stream has the device's.
using cudaEvent_t = cudaStream_t*;

inline cudaError_t device_state = cudaSuccess;
inline cudaError_t last_error = cudaSuccess;
inline int live_events = 0;

// The real calls would hang here.
inline cudaError_t wait_for_device() {
  assert(device_state != cudaErrorNotReady);
  return cudaSuccess;
}

inline cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) {
  *memory = std::aligned_alloc(64, bytes);
  return wait_for_device();
}
inline cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return wait_for_device();
}
inline cudaError_t cudaHostGetDevicePointer(void** address, void* memory, unsigned) {
  *address = memory;
  return cudaSuccess;
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new cudaStream_t();
  ++live_events;
  return cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  --live_events;
  return cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = stream;
  return cudaSuccess;
}
inline cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return stream != nullptr ? *stream : device_state;
}
inline cudaError_t cudaEventQuery(cudaEvent_t event) {
  return cudaStreamQuery(*event);
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) {
  return wait_for_device();
}
inline cudaError_t cudaGetLastError() {
  return std::exchange(last_error, cudaSuccess);
}
inline const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorIllegalAddress ? "illegal address" : "other";
}
