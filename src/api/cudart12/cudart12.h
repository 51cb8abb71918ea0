/*
 * CUDA 12's runtime API is 13's front end, with adapters for the functions that changed. The build
 * gives each adapter its function's name, and hides 13's function that had it.
 */
#ifndef CW_API_CUDART12_H
#define CW_API_CUDART12_H

#include "api/cudart/cudart.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define OLD(name) cw_12_##name

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define TWINNED(name) cw_12_##name##_ptsz
#else
#define TWINNED(name) cw_12_##name
#endif

enum { OLD_VERSION = 12090 };

#endif
