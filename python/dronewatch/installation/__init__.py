"""Fitting into the user's GNU Radio, which only child processes import: it may be broken."""
