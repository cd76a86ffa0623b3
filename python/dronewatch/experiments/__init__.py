"""The paper's experiment: test a gate, cluster what it rejects, learn that, and test again."""
