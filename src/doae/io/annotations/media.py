"""The kinds of file that people annotate."""

# By suffix, with those that browsers most surely play first.
VIDEO_TYPES = {
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".m4v": "video/mp4",
    ".mov": "video/quicktime",
    ".ogv": "video/ogg",
    ".mkv": "video/x-matroska",
    ".avi": "video/x-msvideo",
    ".mpg": "video/mpeg",
    ".mpeg": "video/mpeg",
    ".wmv": "video/x-ms-wmv",
    ".mts": "video/mp2t",
}
# Annotations may name any of these in place of the recording that goes with it.
ANNOTATED_SUFFIXES = (*VIDEO_TYPES, ".wav", ".eaf")
