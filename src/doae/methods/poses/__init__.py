"""Preparing the points of bodies, so that a model learns nothing of the camera."""
