"""Files in and out.

Reading runs one way: `formats` opens any file as a `source` of Arrow batches; `header` and
`layout` decide from its first rows what the columns mean; `blocks` turns batches into pandas
objects; `reading` and `tables` are the entry points.
"""
