# What the kernels use in place of libc.math, whose results depend on the processor.
cdef extern from "elementary.h" nogil:
    const float INFINITY
    double sqrt(double)  # the C library's, since IEEE 754 fixes its rounding
    double log "portable_log"(double)
    double exp "portable_exp"(double)
    double expm1 "portable_expm1"(double)
    double lgamma "portable_lgamma"(double)
