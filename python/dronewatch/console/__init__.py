"""The operator's web page, its JSON API and its metrics."""
