"""What is measured of a learner, against a truth that it never sees."""
