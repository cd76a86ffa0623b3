"""The demo: known links are named, and a new one is discovered, learned and named."""
