"""Decision regions: shapes, inequalities and labelled points.

`readers` make a body, which `construction` builds and `proving` checks. Both see a body, and a
network, as `RegionLogic`: threshold logic over half-spaces. `tracing` goes back to polygons.
"""

from limen.regions.spec import Region

__all__ = ["Region"]
