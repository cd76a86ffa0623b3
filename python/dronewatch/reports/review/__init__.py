"""The page on which a person decides what a site has discovered."""
