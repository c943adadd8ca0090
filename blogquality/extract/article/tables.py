"""Lay a table's cells out in a grid, since Markdown has no cells that span rows or columns."""

from blogquality.extract.article.inline import StyledText

Cell = list[StyledText]
_MAX_COLUMN_SPAN, _MAX_SPANNED_COLUMNS = 20, 100


class Grid:
    """A cell stands in the first of the places that it spans, and leaves the others empty."""

    def __init__(self) -> None:
        self.rows: list[list[Cell]] = []
        self._taken: dict[int, float] = {}
        """For a column, the number of the last row that a cell above reaches."""

    def start_row(self) -> None:
        self.rows.append([])

    def end_section(self) -> None:
        """No cell reaches beyond its `<thead>` or `<tbody>`."""
        self._taken.clear()

    def add(self, cell: Cell, columns: int, rows: int) -> None:
        """A span of 0 rows is to the end of the section."""
        row, number = self.rows[-1], len(self.rows)
        while self._taken.get(len(row), 0) >= number:
            row.append([])
        start = len(row)
        row += [cell] + [[]] * (min(columns, _MAX_COLUMN_SPAN) - 1)
        for column in range(start, min(len(row), _MAX_SPANNED_COLUMNS)):
            self._taken[column] = number + rows - 1 if rows else float("inf")
