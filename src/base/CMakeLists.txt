cw_library(cw_base USES Threads::Threads m ${CMAKE_DL_LIBS})
