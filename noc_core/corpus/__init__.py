"""Documents: reading, tokenising, the vocabulary and binary shards."""
