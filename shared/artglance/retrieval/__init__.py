"""From nearest neighbours to a shortlist of references."""
