cw_library(cw_python USES cw_base)
cw_embed(helpers.c helpers.cuh)
