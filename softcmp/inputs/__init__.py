"""The one place where users' classifications are checked and put into a common form."""
