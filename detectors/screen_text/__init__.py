"""Text that stands still on the picture. Reading it needs the `ocr` extra."""
