"""Users' names, made safe as the names of files."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

_RESERVED_FILES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_STEM_BYTES = 120


def file_stems(names: Sequence[str]) -> list[str]:
    """Distinct even where letter case is ignored. A name that had to change gets a digest."""
    stems = []
    for name in names:
        stem = re.sub(r"[^\w.-]|^[.-]|\.$", "_", name).encode()[:_LONGEST_STEM_BYTES]
        stems.append(stem.decode(errors="ignore"))
    uses = Counter(stem.casefold() for stem in stems)
    return [
        stem
        if stem == name
        and stem
        and uses[stem.casefold()] == 1
        and not _RESERVED_FILES.fullmatch(stem)
        else f"{stem.replace('.', '_')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, stem in zip(names, stems, strict=True)
    ]
