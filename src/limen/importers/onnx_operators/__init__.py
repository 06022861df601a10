"""What each ONNX operator makes of one row of input. A ValueError says why it cannot.

An operator is a function of the `Reading`, then of its inputs, then of its attributes.
"""

from limen.importers.onnx_operators import arithmetic, classical, shapes, units, windows

OPERATORS = (
    arithmetic.OPERATORS
    | units.OPERATORS
    | shapes.OPERATORS
    | windows.OPERATORS
    | classical.OPERATORS
)
