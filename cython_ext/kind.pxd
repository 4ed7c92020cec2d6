# What the kernels ask of a model. Each field is the property of that name in noc_core/model/kinds.py.

cdef struct Kind:
    bint switched
    bint switch_by_topic
    bint shared_bigrams
