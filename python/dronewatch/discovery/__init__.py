"""What a site learns: new links from its pool, its background, and what a person tells it."""
