"""Users' own files: logged transitions, tables of errors, and the model fitted to a log."""
