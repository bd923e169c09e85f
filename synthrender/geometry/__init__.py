"""Vectors, noise, rigs and solvers, in NumPy. Lengths are metres and angles degrees, with z up."""
