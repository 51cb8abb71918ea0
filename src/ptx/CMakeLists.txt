# Static, because a linker with a sysroot of its own, such as conda's, would not find the shared
# ones behind libptxrt.so.
cw_library(cw_ptx USES cw_ir cw_devlib libzstd.a liblz4.a m)
