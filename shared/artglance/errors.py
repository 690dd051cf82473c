"""Every error that Artglance raises on purpose. A message names the cause and the cure."""


class ArtglanceError(Exception):
    """The root of the tree. `code` is stable, for programs; the message is for people."""

    code = "error"


class ImageError(ArtglanceError):
    """The input is not a usable picture."""

    code = "bad_image"


class ImageTooLargeError(ImageError):
    code = "image_too_large"


class UnknownRoomError(ArtglanceError):
    code = "unknown_room"


class UnknownMethodError(ArtglanceError):
    code = "unknown_method"


class FormatError(ArtglanceError):
    """Stored bytes are damaged, cut short, or from a newer release."""

    code = "bad_format"
