"""The separator of format 3's models, whose stored examples hold only for the boxes of these rules.

No new model uses it. Change nothing here that could change an answer.
"""
