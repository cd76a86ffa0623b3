"""Pretraining on an endless supply of made-up emitters."""
