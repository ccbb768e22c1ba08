"""What every layer shares: array types, input checks, compilation and random streams."""
