"""Gates: name an embedding's class, or reject it as unknown."""
