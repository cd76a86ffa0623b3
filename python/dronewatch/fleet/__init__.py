"""Many sensors that learn as one: the hub, its sensors, and what passes between them."""
