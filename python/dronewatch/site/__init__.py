"""A site: the folder that one installation learns into."""

from dronewatch.site.folder import Discovery, Site, is_site, model_folder, starting_model

__all__ = ["Discovery", "Site", "is_site", "model_folder", "starting_model"]
