"""The perceptron's rule in floats, over scaled features: a run, its weights, and its kernel."""
