"""Making a model from labelled recordings, on the pretrained networks."""
