"""What every other package shares."""
