"""From pixels to keypoints and binary codes."""
