cw_library(cw_corpus USES cw_python cw_source cw_runtime)
cw_embed(warp.c warp_codegen.py)
