"""Python cannot load a sanitized library, whose runtime has to be the first in a process."""

from support import IS_SANITIZED

collect_ignore_glob = ["*"] if IS_SANITIZED else []
