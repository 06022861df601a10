"""Gradient descent: what every learner that follows a gradient shares. It needs only NumPy."""
