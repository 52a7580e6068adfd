"""The files as they were uploaded."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Originals:
    folder: Path

    def path(self, document_id: str) -> Path:
        return self.folder / document_id

    def keep(self, document_id: str, file: Path) -> None:
        """Whole or not at all, and on the disk before the upload is acknowledged."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            copy = Path(shutil.copyfile(file, Path(scratch, "copy")))
            with copy.open("rb+") as written:
                os.fsync(written.fileno())
            copy.replace(self.path(document_id))

    def delete(self, document_id: str) -> None:
        self.path(document_id).unlink(missing_ok=True)
