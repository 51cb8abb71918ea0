cw_library(cw_ptx USES cw_ir zstd lz4 m)
