"""Limits that the Jupyter server and the kernel share."""

# Jupyter's default limit of 10 MB drops the upload of a phone photo without an error.
MAX_UPLOAD_BYTES = 100_000_000
