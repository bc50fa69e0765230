#!/usr/bin/python3 -IS
"""Prints a report with each of its compressed blocks unpacked, on the line where it stood."""
import base64
import re
import sys
import zlib
from pathlib import Path


def unpacked(element):
    return element[1] + zlib.decompress(base64.urlsafe_b64decode(element[2])).replace(b"\n", b"")


sys.stdout.buffer.write(re.sub(rb'(<script type="application/zlib"[^>]*>)([^<]*)', unpacked, Path(sys.argv[1]).read_bytes()))
