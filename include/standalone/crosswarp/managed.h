/*
 * The host uses a managed variable with no call first, so a module that has one is opened as the
 * program starts. `crosswarp cc` includes this in the host's side of such a file.
 */
#pragma once

extern "C" char __cudaInitModule(void **module);

#ifdef __CUDACC_RDC__
/* What joins the files' device code calls this, if it exists. */
extern "C" __attribute__((weak, visibility("hidden"))) void __crosswarp_open_module(void **module)
#else
/* clang ends a file's registration with this function, which in the library does nothing. */
static void __cw_open_module(void **module) __asm__("__cudaRegisterFatBinaryEnd");
static __attribute__((used)) void __cw_open_module(void **module)
#endif
{
    __cudaInitModule(module);
}
