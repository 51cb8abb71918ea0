cw_library(cw_cpu USES cw_schedule cw_pipeline cw_host)
