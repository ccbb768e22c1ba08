"""Tests of an environment or a learner against its contract, which say what to fix."""
