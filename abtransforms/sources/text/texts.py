"""Text files as relations over their packs, which are made when a file is first asked for."""

import glob
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from abtransforms.hashing import digest
from abtransforms.sources.columns import Column, fold
from abtransforms.sources.dates import one_order
from abtransforms.sources.listing import File
from abtransforms.sources.parquet import Batch, scan
from abtransforms.sources.reader import Reader
from abtransforms.sources.text.copying import Copier
from abtransforms.sources.text.packs import Member, Pack
from abtransforms.sources.usage import Usage
from abtransforms.version import __version__


class Texts:
    def __init__(self, reader: Reader, folder: Path, packs: list[Pack]) -> None:
        """`packs` are those in `folder`, and new ones are added to both."""
        source = reader.source.model_dump(exclude={"storage"})
        self.settings = digest(__version__, source, reader.project_zone, reader.named, reader.clauses)
        self._reader, self._packs = reader, packs
        self._copier = Copier(reader, folder, self.settings)

    def batches(self, files: Sequence[File], file_format: str) -> list[Batch]:
        """One batch for each set of files with the same columns and types. Empty files are in none."""
        homes = self._homes()
        if new := [file for file in files if file.name not in homes]:
            for pack in self._copier.copy(new, file_format):
                self._packs.append(pack)
            homes = self._homes()
        one_order({name: member.date_order for name, (_, member) in homes.items()})
        groups = defaultdict(list)
        for file in files:
            pack, member = homes[file.name]
            if member.columns:
                present = set(map(fold, member.columns))
                columns = tuple((name, fold(name) in present) for name in pack.columns)
                groups[columns, tuple(member.guesses.items())].append((file, pack, member))
        return [self._batch(group) for group in groups.values()]

    def _homes(self) -> dict[str, tuple[Pack, Member]]:
        packs = [pack for pack in self._packs if pack.settings == self.settings]
        return {member.name: (pack, member) for pack in packs for member in pack.members}

    def _batch(self, group: Sequence[tuple[File, Pack, Member]]) -> Batch:
        _, first_pack, first = group[0]
        stored = {fold(name): f"abt_{index}" for index, name in enumerate(first_pack.columns)}
        columns = [Column(name, "text", stored.get(fold(name), "null")) for name in first.columns]
        usage = Usage(self._reader, first.columns)
        columns = [
            usage.typed(column, guessed) if (guessed := first.guesses.get(fold(column.name))) else column
            for column in columns
        ]

        packs = list({pack.path: pack for _, pack, _ in group}.values())
        place_of = {(pack.path, member.name): place for place, (_, pack, member) in enumerate(group)}
        places = [place_of.get((pack.path, member.name), -1) for pack in packs for member in pack.members]
        firsts = list(accumulate((len(pack.members) for pack in packs), initial=1))
        member = "abt_member" if len(places) > len(packs) else "0"
        place = f"{places}[{firsts}[cast(file_index as integer) + 1] + {member}]"
        sql = f"select *, {place} as abt_file from {scan([glob.escape(pack.path) for pack in packs])}"
        sql += " where abt_file >= 0" if -1 in places else ""
        return Batch([file for file, _, _ in group], sql, columns, first_pack.is_stamped)
