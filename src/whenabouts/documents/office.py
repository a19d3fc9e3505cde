"""What Word and Excel files have in common: each is a ZIP archive."""

import io
import zipfile

from whenabouts import limits
from whenabouts.errors import InputError

_MAIN_PARTS = {"word/": "docx", "xl/": "xlsx"}


def office_format(data: bytes, name: str) -> str:
    """ "docx" or "xlsx". Any other archive is refused, and so is one that would unpack past the limit."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(
            f"{name} starts as a Word or Excel file does, but is damaged or cut short."
        ) from error
    # The archive's own figures can be trusted, since unpacking stops at them.
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise InputError(f"{name} would unpack to more than the limit of {limits.UNPACKED_BYTES:,} bytes.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name} is an encrypted archive. Unpack it with its password first.")
    for folder, kind in _MAIN_PARTS.items():
        if any(member.filename.startswith(folder) for member in members):
            return kind
    if any(member.filename == "content.xml" for member in members):
        raise InputError(f"{name} is an OpenDocument file. Save it as DOCX, XLSX or PDF first.")
    raise InputError(f"{name} is a ZIP archive that is no Word or Excel file. Unpack it, or save it as PDF.")
