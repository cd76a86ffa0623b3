"""Pretraining on an endless supply of made-up emitters. The only code that needs PyTorch."""
