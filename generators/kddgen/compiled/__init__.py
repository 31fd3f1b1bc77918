"""How kernels are written, compiled, cached and stopped."""
