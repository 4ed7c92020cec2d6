cimport cython
from libc.stdint cimport int32_t

from cython_ext.shortlist cimport Listed, Shortlist


@cython.final
cdef class TopicPrior:
    cdef Shortlist listed
    cdef Listed[::1] whole, topics
    cdef float[:, ::1] scratch
    cdef int32_t[::1] places, first_children
