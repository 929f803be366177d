"""What comparisons find, as data. The reports and plots read it; the public classes extend it."""
