"""Results in words, as text and as pages."""
