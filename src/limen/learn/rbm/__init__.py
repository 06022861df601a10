"""The restricted Boltzmann machine, and its Gibbs sampler as a network."""

from limen.learn.rbm.machine import RBM

__all__ = ["RBM"]
