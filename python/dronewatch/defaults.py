"""Defaults that the command line shows without importing anything slow."""

# The smallest cluster, in frames, that becomes a class.
MIN_CLUSTER = 10
# The share of known frames that a model's threshold is set to accept.
ACCEPT = 0.98
