"""The ways that results go out: lines, MQTT, Cursor-on-Target and SigMF annotations."""
