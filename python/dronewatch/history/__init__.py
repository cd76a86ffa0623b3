"""What a site has heard, and when it was listening."""
