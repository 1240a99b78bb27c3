"""HDF5 files, which pose trackers write."""
