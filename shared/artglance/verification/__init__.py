"""Whether a shortlisted reference is really in the photo, and where."""
