"""What a stream of frame records says: events, the sensor's status, and where to tune."""
