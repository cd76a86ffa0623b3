"""A site: the folder that one installation learns into."""

from dronewatch.site.discoveries import Discovery
from dronewatch.site.folder import Site, is_site, model_folder, starting_model

__all__ = ["Discovery", "Site", "is_site", "model_folder", "starting_model"]
