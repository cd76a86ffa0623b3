"""A site: the folder that one installation learns into."""

from dronewatch.site.folder import Site

__all__ = ["Site"]
