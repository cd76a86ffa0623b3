"""Where the package's own files are, and what marks a site."""

from pathlib import Path

# In a checkout `share` holds links to the top-level folders. Installing copies what they point to.
_SHARE = Path(__file__).parents[1] / "share"

MODELS = (_SHARE / "models").resolve()
GRC_BLOCKS = (_SHARE / "grc").resolve()
EXAMPLES = (_SHARE / "examples").resolve()

# A folder that holds this file is a site.
SITE_DATABASE = "site.sqlite"
# And one that holds this folder is an experiment's.
EXPERIMENT = ".experiment"
SITE_HISTORY, HISTORY_CAPS = "history.sqlite", "history-caps.json"
# A hub's site has the first two files, and that of a sensor that has joined one the folder.
HUB_ID, HUB_DROPS, FROM_HUB = "hub-id", "dropped.json", "from-hub"
