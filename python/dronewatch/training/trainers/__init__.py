"""Trainers: each makes a recipe's encoder and gate, and updates them at a site."""
