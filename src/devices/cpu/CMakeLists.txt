cw_library(cw_cpu USES cw_pipeline cw_host)
