"""What makes a problem hard: spectra, closure and distribution mismatch (Long and Han, §6)."""
