cw_library(cw_wgsl USES cw_passes cw_devlib)
