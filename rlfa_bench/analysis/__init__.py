"""From measurements to fitted rates and verdicts."""
