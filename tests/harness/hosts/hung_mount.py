"""A file system whose server the test plays: FUSE, which waits for each answer as NFS does for its server's.

    hung_mount.py FOLDER

Mounts it, prints a line, and answers nothing while its standard input says so: each line is
"hang" or "answer".
At the end of that input the server is gone, and the mount is left behind, broken.
"""

import ctypes
import os
import select
import struct
import sys

# From <linux/fuse.h>.
REQUEST = struct.Struct("=IIQ")
REPLY = struct.Struct("=IiQ")
STATFS, INIT = 17, 26
NEEDS_NO_REPLY = {2, 36, 42}  # FORGET, INTERRUPT and BATCH_FORGET
BODIES = {INIT: struct.pack("=II56x", 7, 31), STATFS: bytes(80)}
ENOSYS = 38


def answer(device):
    _, opcode, unique = REQUEST.unpack_from(os.read(device, 1 << 20))
    if opcode not in NEEDS_NO_REPLY:
        body = BODIES.get(opcode, b"")
        os.write(device, REPLY.pack(REPLY.size + len(body), 0 if body else -ENOSYS, unique) + body)


def serve(folder):
    device = os.open("/dev/fuse", os.O_RDWR | os.O_NONBLOCK)
    options = f"fd={device},rootmode=40000,user_id=0,group_id=0"
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mount(b"test", folder.encode(), b"fuse.test", 0, options.encode()) != 0:
        sys.exit(f"cannot mount: {os.strerror(ctypes.get_errno())}")
    print(flush=True)
    watched = [0, device]
    while True:
        if 0 in select.select(watched, [], [])[0]:
            orders = os.read(0, 100).split()
            if not orders:
                return
            watched = [0] if orders[-1] == b"hang" else [0, device]
        else:
            answer(device)


if __name__ == "__main__":
    serve(sys.argv[1])
