"""Function classes that can be fitted to data: linear, kernel and network."""
