"""Hopfield's associative memory. Storing one needs only NumPy, and the estimator scikit-learn."""
