"""How kernels are compiled and cancelled. Every use of numba's and llvmlite's insides is here."""
