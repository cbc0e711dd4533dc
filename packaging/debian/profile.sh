# shellcheck shell=sh
# /etc/profile has reset PATH. In a job of allot's that begins with `#!/bin/bash -l`, srun must still be allot's.
if [ -n "${ALLOT_SOCKET-}" ] && [ -d /usr/lib/allot/bin ]; then
  PATH=/usr/lib/allot/bin:$PATH
fi
