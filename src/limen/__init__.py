"""Build, prove and run networks of perceptrons.

Everything makes or takes a `Network`.

- Say what it must do with `Logic`, `Pattern`, `Region`, `Function` or `Property`, or `read` that
  from a file.
- Get one from `build`, `load`, `Network.parse`, or an estimator in `limen.learn`.
- Prove things about it with `check`, `robust`, `bounds` and `explain`.
- Call it to run it, and pass it to `draw`, `explore` or `export`.

>>> import limen
>>> limen.build(limen.Logic("a ^ b")).verdict.status
'proved'
"""

import lazy_loader

__version__ = "0.3.0"

# The public names are in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
