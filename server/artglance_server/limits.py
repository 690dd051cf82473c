"""Every fixed limit on what callers send. docs/operations.md lists them."""

MB = 1024 * 1024

PHOTO_BYTES = 64 * MB  # a 200-megapixel phone JPEG is about 50 MB
PHOTO_PIXELS = 210_000_000
PUBLIC_PHOTO_PIXELS = 52_000_000  # for callers with no key
REFERENCE_BYTES = 768 * MB  # a 12,000x9,000 scan as plain 16-bit TIFF is 618 MB
REFERENCE_PIXELS = 400_000_000
UNSTATED_BYTES = 128 * MB  # with no Content-Length, a body can be refused only by reading it
JSON_BYTES = 1 * MB
# A JPEG up to this size is a camera's frame. Anything else may take a second to decode.
FRAME_BYTES = 1 * MB
UPLOAD_MEMORY = 256 * MB  # all the photos with a key that one worker holds at once
PUBLIC_UPLOAD_MEMORY = 128 * MB  # and those without
FRAME_MEMORY = 32 * MB  # on top of each, for frames alone
UPLOAD_STALL_SECONDS = 30
UPLOAD_BYTES_A_SECOND = 2048  # an upload that is any slower uses up those seconds
HEADER_SECONDS = 10

ID_LENGTH = 200
NAME_LENGTH = 200  # rooms, keys, devices and the names of extra fields
LINE_LENGTH = 4_000  # title, artist, date, medium, link, credit, rights
TEXT_LENGTH = 50_000  # descriptions and the values of extra fields
EXTRA_FIELDS = 300
LANGUAGES = 50
REFERENCES = 50  # of one painting
DETAILS = 50  # of one painting
OUTLINE_POINTS = 100  # of one detail
LABEL_NUMBER = 99_999
RECORDING_BYTES = 50 * MB  # most of an hour at 128 kbit/s
VIDEO_SECONDS = 180
VIDEO_PIXELS = 4096 * 3072
VIDEO_RATE = 120  # frames a second, over the longest video

CODES = 100  # in one request for cards
PAGE_SIZE = 500
BULK_SIZE = 10_000
OFFSET = 100_000_000

MASTER_SIDE = 2048
CARD_SIDE = 1024
