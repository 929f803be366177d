"""The command line: a module for each command, beside the options, loading and output they share.

Help must appear at once, so a command imports the library inside its body.
"""
