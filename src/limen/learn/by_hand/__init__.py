"""One step of gradient descent, with every number shown. It needs no scikit-learn."""
