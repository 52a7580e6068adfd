"""The one interpreter: from any format's blocks to a profile, facts, passages and datasets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from tieout.domain.blocks import Block, Table, Text
from tieout.domain.dataset import NUMBERS_A_TABLE, Dataset
from tieout.domain.document import FootingCheck, Given, Profile, Reading
from tieout.domain.fact import Doubt
from tieout.reading.datasets import as_dataset, in_full
from tieout.reading.interpreter.attributes import read_attributes
from tieout.reading.interpreter.books import keep_apart
from tieout.reading.interpreter.cues import TITLE, plain
from tieout.reading.interpreter.figure import Figure
from tieout.reading.interpreter.footing.agreement import reconcile, set_aside_other_companies
from tieout.reading.interpreter.footing.subtotals import Lines, foot
from tieout.reading.interpreter.layout.grid import Band, Grid, lay_out_all
from tieout.reading.interpreter.layout.hierarchy import set_parents
from tieout.reading.interpreter.layout.sides import rejoin_sides
from tieout.reading.interpreter.measures import NONE, stated
from tieout.reading.interpreter.outline import Setting, caption, outline
from tieout.reading.interpreter.passages import Cutter, split_sentences
from tieout.reading.interpreter.profile.report import read_profile
from tieout.reading.interpreter.prose.calls import read_as_call
from tieout.reading.interpreter.prose.sentences import read_sentences
from tieout.reading.interpreter.signs import settle_signs
from tieout.reading.interpreter.standing import mark_forecasts
from tieout.reading.interpreter.standing_notes import apply_standing_notes
from tieout.reading.interpreter.tables.bands import BandReader
from tieout.reading.interpreter.tables.statements import Role, find_roles
from tieout.reading.interpreter.views import with_views
from tieout.reading.interpreter.witnesses import settle_scales
from tieout.reading.interpreter.witnesses.scans import mark_unwitnessed

_FEWEST_IN_A_REPORT = 12
"""A report's shorter tables are there to be read, and are not records to calculate over."""


def interpret(
    blocks: Sequence[Block], *, document_id: str, edition: int, filename: str, given: Given = Given()
) -> Reading:
    furniture = [block for block in blocks if isinstance(block, Text) and block.furniture]
    blocks = rejoin_sides(blocks[: len(blocks) - len(furniture)])
    grids = lay_out_all(blocks)
    settings = apply_standing_notes(outline(blocks, grids), blocks, grids)
    for grid in grids.values():
        for band in grid.bands:
            set_parents(band.rows)
    profile = read_profile(blocks, furniture, grids, settings, filename, given)
    roles = find_roles(grids, settings, profile, filename)
    long = _long_datasets(blocks, settings, filename)
    if unfit := {at for at, dataset in long.items() if dataset is None}:
        whole = [in_full(each) if isinstance(each, Table) and at in unfit else each for at, each in enumerate(blocks)]
        return interpret([*whole, *furniture], document_id=document_id, edition=edition, filename=filename, given=given)
    figures, checks = _read_tables({at: grids[at] for at in grids if at not in long}, roles, settings, profile)
    sentences = {at: split_sentences(block.text) for at, block in enumerate(blocks) if isinstance(block, Text)}
    for at, block in enumerate(blocks):
        if isinstance(block, Text):
            figures += read_sentences(block, at, sentences[at], settings[at], profile)
    figures.sort(key=lambda figure: figure.block)
    mark_forecasts(figures, profile)
    settle_scales(figures, settings)
    read_as_call(figures, blocks, profile)
    keep_apart(figures, blocks, settings, roles)
    roles |= dict.fromkeys(set_aside_other_companies(figures, settings), Role())

    cutter = Cutter(document_id)
    passage_of: dict[int, Mapping[int, int] | Sequence[int]] = {}
    for at, (block, setting) in enumerate(zip(blocks, settings, strict=True)):
        if isinstance(block, Text):
            passage_of[at] = cutter.add_text(block, sentences[at], setting.section)
        else:
            heading = _heading(roles[at], setting)
            passage_of[at] = cutter.add_table(block, grids[at], heading, setting.section, roles[at].statement)

    checks += reconcile(figures, settings)
    mark_unwitnessed(figures, blocks)
    settle_signs(figures, blocks)
    facts = tuple(
        figure.fact(
            f"{document_id}.{edition}.{number}",
            profile.company,
            document_id,
            settings[figure.block].section,
            passage_of[figure.block][figure.row],
        )
        for number, figure in enumerate(figures)
    )
    reading = Reading(profile, facts, cutter.finish(), checks=tuple(checks))
    if profile.research:  # Its tables are opinions, and no records to calculate over.
        footed = tuple(check for check in checks if check.foots)  # Its statements leave out their small lines.
        return with_views(replace(reading, checks=footed, datasets=tuple(filter(None, long.values()))), blocks, edition)
    datasets = tuple(_datasets(blocks, roles, settings, figures, filename, long))
    return replace(reading, datasets=datasets, attributes=read_attributes(blocks, reading))


def _read_tables(
    grids: Mapping[int, Grid], roles: Mapping[int, Role], settings: Sequence[Setting], profile: Profile
) -> tuple[list[Figure], list[FootingCheck]]:
    def run(entry: tuple[int, Band]) -> object:
        """Sums carry on through a repeated header, and through a statement that is printed as several tables."""
        at, band = entry
        role = roles[at]
        return TITLE.pattern.findall(plain(role.title)) or at, settings[at].restated, tuple(band.headers.values())

    figures: list[Figure] = []
    checks: list[FootingCheck] = []
    for _, group in groupby(((at, band) for at, grid in grids.items() for band in grid.bands), run):
        bands = list(group)
        lines: Lines = [
            line for at, band in bands for line in BandReader(band, at, settings[at], roles[at], profile).read()
        ]
        checks += [] if bands[0][1].is_form else foot(lines, roles[bands[0][0]].statement)
        figures += (figure for _, row in lines for figure in row.values())
    return figures, checks


def _unit_line(setting: Setting) -> str:
    return next((text for text in setting.lead if len(text) < 120 and stated(text) != NONE), "")


def _heading(role: Role, setting: Setting) -> str:
    return " ".join(dict.fromkeys(filter(None, (role.title or caption(setting.lead), _unit_line(setting)))))


def _as_dataset(table: Table, setting: Setting, filename: str) -> Dataset | None:
    return as_dataset(table, caption(setting.lead) or filename.rpartition(".")[0] or filename, _unit_line(setting))


def _long_datasets(blocks: Sequence[Block], settings: Sequence[Setting], filename: str) -> dict[int, Dataset | None]:
    """A long table of records gives no facts until they are cited. One that is anything else is None."""
    found: dict[int, Dataset | None] = {}
    for at, (block, setting) in enumerate(zip(blocks, settings, strict=True)):
        if isinstance(block, Table) and block.omitted:
            dataset = None if setting.is_inherited and setting.measure.scale else _as_dataset(block, setting, filename)
            found[at] = dataset and replace(dataset, first=NUMBERS_A_TABLE * (len(found) + 1))
    return found


def _datasets(
    blocks: Sequence[Block],
    roles: Mapping[int, Role],
    settings: Sequence[Setting],
    figures: Sequence[Figure],
    filename: str,
    long: Mapping[int, Dataset | None],
) -> Iterator[Dataset]:
    """Records carry no doubts and no standing notes, so a table that needs either gives none."""
    fewest = _FEWEST_IN_A_REPORT if any(role.statement for role in roles.values()) else 0
    doubted = {each.block for each in figures if each.doubt is Doubt.SCAN or (each.doubt and fewest)}
    for at, role in roles.items():
        table, setting = blocks[at], settings[at]
        if dataset := long.get(at):
            yield dataset
        elif at in doubted or (setting.is_inherited and setting.measure.scale):
            continue
        elif isinstance(table, Table) and role.statement is None and table.cells and table.cells[-1].row >= fewest:
            yield from filter(None, [_as_dataset(table, setting, filename)])
