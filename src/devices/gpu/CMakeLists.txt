cw_library(cw_gpu USES cw_pipeline)
