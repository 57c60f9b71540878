"""Files in and out. A format turns bytes into a value, or a value into bytes, and raises `Decline` if it cannot."""
