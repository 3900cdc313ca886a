# Compute kernels.
