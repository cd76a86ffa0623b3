"""HTML pages and terminal tables."""
